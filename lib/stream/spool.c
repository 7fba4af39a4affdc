#include "stream/spool.h"

#include <unistd.h>

#include "base/replace.h"
#include "stream/reader.h"

static const char description[] = "the temporary file in TMPDIR";

int spool_open(struct spool *spool, struct error *err)
{
    if ((spool->fd = open_scratch_file(err)) < 0)
        return -1;
    spool->writer = writer_attach(spool->fd, description);
    return 0;
}

int spool_replay(struct spool *spool, struct sink *sink, struct error *err)
{
    static const struct read_options plain;
    if (sink_finish(writer_sink(spool->writer), err) < 0)
        return -1;
    lseek(spool->fd, 0, SEEK_SET);
    struct reader *reader = reader_of(source_attach(spool->fd, description, &plain), &plain);
    int status = reader_drain(reader, sink, err);
    reader_free(reader);
    return status;
}

void spool_close(struct spool *spool)
{
    if (spool->writer)
        close(spool->fd);
    writer_free(spool->writer);
    *spool = (struct spool){0};
}
