/* One collector, which is given the input whether it recognises it or not. */
#include "collector/reader.h"
#include "support.h"

#ifndef COLLECTOR
#define COLLECTOR sadf_format
#endif
extern const struct collector_format COLLECTOR;

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct csv_options csv = {.skip_bad = length % 2};
    struct collector_options options = {.csv = &csv};
    const struct collector_format *recognised;
    struct error err;
    struct input in;
    REQUIRE(input_open(&in, path_holding(bytes, length), &err) == 0);
    uint64_t passed = 0;
    if (input_fill(&in, true, &err) == READ_OK)
        REQUIRE(collector_recognise(&in, true, &options, &passed, &recognised) != FORMAT_UNDECIDED);
    struct collector_reader *reader = collector_reader_new(&COLLECTOR, &in, &options, passed);
    /* The start of the input is taken for the file that --header names. */
    bool is_usable = !COLLECTOR.take_header || length / 4 % 2 ||
                     collector_reader_load_header(reader, &in, &err) == 0;
    struct row row;
    for (enum read_status status;
         is_usable && (status = collector_reader_next(reader, true, &row, &err)) > READ_END;)
        REQUIRE(status == READ_HEADER || sink_row(sink_to_nowhere(), &row, &err) == 0);
    collector_reader_free(reader);
    input_close(&in);
    return 0;
}
