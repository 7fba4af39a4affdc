/* A sink takes rows. It is a stage of a tool, or its output. A stage embeds one as its first
 * member, and passes what it makes to the next sink.
 *
 * A sink always gets a header before the rows that it describes, because sink_row sends one when it
 * is due. Call sink_header only to send the columns before there is a row. */
#pragma once

#include "frame/row.h"

struct sink {
    int (*header)(struct sink *self, const struct schema *schema, struct error *err);
    int (*row)(struct sink *self, const struct row *row, struct error *err);
    /* Passes on all that it holds back only to work faster, as no more input is at hand. It may be
     * NULL, and goes on to the next sink only if that may have one. */
    int (*flush)(struct sink *self, struct error *err);
    /* After the last row. Neither of these two goes on to the next sink, and either may be NULL. */
    int (*finish)(struct sink *self, struct error *err);
    void (*free)(struct sink *self);
    uint64_t schema_id; /* of the latest header; 0 before the first */
};

MUST_CHECK static inline int sink_header(struct sink *sink, const struct schema *schema,
                                         struct error *err)
{
    sink->schema_id = schema->id;
    return sink->header(sink, schema, err);
}

MUST_CHECK static inline int sink_row(struct sink *sink, const struct row *row, struct error *err)
{
    if (row->schema->id != sink->schema_id && sink_header(sink, row->schema, err) < 0)
        return -1;
    return sink->row(sink, row, err);
}

MUST_CHECK static inline int sink_flush(struct sink *sink, struct error *err)
{
    return sink->flush ? sink->flush(sink, err) : 0;
}

MUST_CHECK static inline int sink_finish(struct sink *sink, struct error *err)
{
    return sink->finish ? sink->finish(sink, err) : 0;
}

static inline void sink_free(struct sink *sink)
{
    if (sink && sink->free)
        sink->free(sink);
}
