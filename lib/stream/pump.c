#include "stream/pump.h"

int pump(struct reader *in, struct sink *stage, struct writer *out, struct error *err)
{
    for (size_t rows = 0;;) {
        enum read_status status = reader_push(in, false, stage, err);
        if (status == READ_WOULD_BLOCK)
            status = writer_flush(out, err) < 0 ? READ_FAILED : reader_push(in, true, stage, err);
        if (status == READ_FAILED)
            return -1;
        if (status == READ_END)
            return sink_finish(stage, err);
        if (++rows % 256 == 0)
            reader_show_progress(in);
    }
}
