/* CSV that is read as samples, which folds LDMS's lines by their devices. */
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct read_options options = {.csv.skip_bad = length % 2, .wide = true};
    struct buf frames = {0};
    if (convert(bytes, length, &options, FORMAT_FRAMES, &frames))
        require_round_trip(&frames);
    buf_free(&frames);
    return 0;
}
