/* Something that takes rows: a stage of a tool, or its output. A stage embeds one as its first
 * member, and passes what it makes to the next. A header comes before the rows that it describes.
 */
#pragma once

#include "frame/row.h"

struct sink {
    int (*header)(struct sink *self, const struct schema *schema, struct error *err);
    int (*row)(struct sink *self, const struct row *row, struct error *err);
    /* After the last row. Neither of these two goes on to the next sink, and either may be NULL. */
    int (*finish)(struct sink *self, struct error *err);
    void (*free)(struct sink *self);
};

MUST_CHECK static inline int sink_header(struct sink *sink, const struct schema *schema,
                                         struct error *err)
{
    return sink->header(sink, schema, err);
}

MUST_CHECK static inline int sink_row(struct sink *sink, const struct row *row, struct error *err)
{
    return sink->row(sink, row, err);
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
