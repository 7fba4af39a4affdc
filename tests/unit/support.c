#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

#include "stream/writer.h"

double random_unit(struct rng *rng)
{
    return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

int file_holding(const void *bytes, size_t length)
{
    int fd = memfd_create("test", 0);
    assert_int_equal(pwrite(fd, bytes, length, 0), length);
    return fd;
}

int convert_descriptor(int in, const struct read_options *options, struct buf *frames,
                       struct error *err)
{
    int out = file_holding("", 0);
    struct reader *reader = reader_of(source_attach(in, "in", options), options);
    struct writer *writer = writer_attach(out, "out");
    int status = reader_drain(reader, writer_sink(writer), err);
    size_t size = (size_t)lseek(out, 0, SEEK_CUR);
    assert_int_equal(pread(out, buf_room(frames, size), size, 0), size);
    frames->length += size;
    reader_free(reader);
    writer_free(writer);
    close(out);
    return status;
}

int convert_to_frames(const void *bytes, size_t length, const struct read_options *options,
                      struct buf *frames, struct error *err)
{
    int in = file_holding(bytes, length), status = convert_descriptor(in, options, frames, err);
    close(in);
    return status;
}
