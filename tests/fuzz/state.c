/* A state of tsdetect. One that is accepted must be safe to go on from. */
#include <fcntl.h>
#include <unistd.h>

#include "detect/baseline/detect_stage.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const char samples[] = "time,node,load,sent\n12000,n1,20,900\n12060,n1,,1000\n"
                                  "12120,n1,900,1100\n12180,n1,900,0\n12180,n2,1,1\n99000,n1,1,9\n";
    static const struct read_options reading = {.wide = true};
    struct detect_options options = {.watching = {{strictness_for(0.5), 60}, 2},
                                     .state = path_resealed(bytes, length)};
    struct error err = {0};
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    struct writer *out = writer_attach(nowhere, "nowhere");
    struct sink *stage = detect_stage_new(&options, writer_sink(out), out, &err);
    options.state = NULL;
    if (stage)
        REQUIRE(read_file_into(path_holding(samples, sizeof samples - 1), &reading, stage, &err) ==
                    0 ||
                *err.message);
    else
        REQUIRE(*err.message);
    sink_free(stage);
    writer_free(out);
    close(nowhere);
    return 0;
}
