#include "series/window/counter_hint.h"

#include "base/mem.h"
#include "base/note.h"

/* Many a gauge climbs for a few samples, so with fewer than enough it must also be high. */
enum { ENOUGH_SAMPLES = 30 };

static void give(struct counter_hint *hint, const struct column_map *column_map)
{
    size_t named = 0;
    for (size_t i = 0; i < hint->width; i++) {
        const struct trend *trend = &hint->trends[i];
        const char *name = column_map->metrics.items[i];
        if (column_map->natures[i] == NATURE_GAUGE || column_map->is_counter[i] ||
            !trend->is_counter || (trend->values < ENOUGH_SAMPLES && !trend_stays_high(trend)))
            continue;
        note_tally(&named, "'%s' looks cumulative; if it is, difference it with --counters '%s'",
                   name, name);
    }
    note_total(named, "columns that look cumulative, which --counters auto would difference");
    hint->is_given = true;
}

void counter_hint_add(struct counter_hint *hint, const struct column_map *column_map,
                      const char *node, const struct sample *sample)
{
    if (hint->is_given)
        return;
    if (hint->samples == 0) {
        hint->is_given = !column_map_leaves_counters_open(column_map);
        hint->node = mem_strdup(node);
        hint->width = sample->width;
        hint->trends = NEW(struct trend, hint->width);
    } else if (!same_text(node, hint->node) || sample->time <= hint->time) {
        return;
    }
    hint->time = sample->time;
    for (size_t i = 0; i < hint->width; i++)
        trend_add(&hint->trends[i], NATURE_UNKNOWN, sample->values[i], sample->residuals[i] != 0);
    if (++hint->samples == ENOUGH_SAMPLES)
        give(hint, column_map);
}

void counter_hint_finish(struct counter_hint *hint, const struct column_map *column_map)
{
    if (!hint->is_given)
        give(hint, column_map);
}

void counter_hint_free(struct counter_hint *hint)
{
    free(hint->node);
    free(hint->trends);
}
