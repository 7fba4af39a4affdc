/* Frames, compressed or not, through each of the printers. */
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const struct read_options salvaging = {.salvage = true};
    struct buf frames = {0}, text = {0};
    if (length > 0 && bytes[0] >= ' ' && bytes[0] <= '~' &&
        bytes[0] != '(') /* zstd starts with that */
        return -1;
    if (convert(bytes, length, &salvaging, FORMAT_FRAMES, &frames)) {
        require_round_trip(&frames);
        convert(frames.data, frames.length, &salvaging, (enum format)(FORMAT_CSV + length % 3),
                &text);
    }
    buf_free(&frames);
    buf_free(&text);
    return 0;
}
