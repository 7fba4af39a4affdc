#include "stream/scan.h"

#include <sys/mman.h>

#include "base/checksum.h"
#include "base/progress.h"

enum { MAP_BYTES = 2 << 20 };

bool scan_open(struct scan *scan, struct reader *in)
{
    *scan = (struct scan){.in = in, .decoder = reader_decoder(in)};
    return scan->decoder && decoder_open_view(scan->decoder, &scan->view);
}

void scan_close(struct scan *scan)
{
    decoder_close_view(scan->decoder, &scan->view);
}

struct stretch scan_begin_stretch(const struct scan *scan)
{
    progress(reader_input(scan->in)->name, scan->view.taken, scan->view.size);
    return (struct stretch){.start = scan->view.file + scan->view.taken};
}

bool scan_row(struct scan *scan, struct stretch *stretch, struct row *row)
{
    bool found = decoder_next_in_view(scan->decoder, &scan->view, row);
    stretch->bytes = (size_t)(scan->view.file + scan->view.taken - stretch->start);
    return found;
}

void scan_end_stretch(struct scan *scan, const struct stretch *stretch)
{
    decoder_add_checksum(scan->decoder, stretch->crc, stretch->bytes);
}

void scan_map_ahead(const struct scan *scan, const struct stretch *stretch)
{
#ifdef MADV_POPULATE_READ
    size_t start = (size_t)(stretch->start - scan->view.file),
           from = (start / MAP_BYTES + 2) * MAP_BYTES,
           to = min_size(((start + stretch->bytes) / MAP_BYTES + 2) * MAP_BYTES, scan->view.size);
    if (from < to)
        madvise(scan->view.file + from, to - from, MADV_POPULATE_READ);
#else
    (void)scan;
    (void)stretch;
#endif
}

void stretch_sum(struct stretch *stretch)
{
    stretch->crc = checksum_add(0, stretch->start, stretch->bytes);
}
