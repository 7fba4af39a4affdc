#include "history/store_stage.h"

#include "base/mem.h"
#include "frame/keys.h"
#include "series/series_table.h"
#include "stream/filter.h"

struct store_stage {
    struct sink sink;
    struct sink *next, *filter, *recorder;
    struct filter_options filtering, withholding;
    double every;
    struct key_slots keys;
    struct series_table nodes; /* the time of each is the number of its latest span */
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct store_stage *stage = (struct store_stage *)sink;
    stage->keys = key_slots_of(schema);
    return sink_header(stage->next, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct store_stage *stage = (struct store_stage *)sink;
    if (sink_row(stage->next, row, err) < 0)
        return -1;
    if (stage->every > 0) {
        struct series *node =
            series_table_touch(&stage->nodes, row_text(row, stage->keys.node), NULL, 0, err);
        double span = floor(row_span(row, &stage->keys).start / stage->every);
        if (!node || node->time == span)
            return node ? 0 : -1;
        node->time = span;
    }
    return sink_row(stage->filter, row, err);
}

static int finish(struct sink *sink, struct error *err)
{
    return sink_finish(((struct store_stage *)sink)->recorder, err);
}

static void release(struct sink *sink)
{
    struct store_stage *stage = (struct store_stage *)sink;
    sink_free(stage->next);
    sink_free(stage->filter);
    sink_free(stage->recorder);
    series_table_free(&stage->nodes, free);
    free(stage);
}

struct sink *store_stage_new(const struct store_options *options, struct sink *next,
                             struct error *err)
{
    struct store_stage *stage = NEW(struct store_stage, 1);
    *stage = (struct store_stage){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .withholding.columns.drop = options->withheld,
        .recorder = recorder_new(&options->history, err),
        .filtering.columns.drop = options->drop,
        .every = options->every};
    if (stage->recorder && (stage->next = filter_new(&stage->withholding, next, err)) &&
        (stage->filter = filter_new(&stage->filtering, stage->recorder, err)))
        return &stage->sink;
    release(&stage->sink);
    return NULL;
}
