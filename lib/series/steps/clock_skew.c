#include "series/steps/clock_skew.h"

#include "base/mem.h"
#include "base/note.h"
#include "base/quantile.h"
#include "series/overdue.h"
#include "text/units.h"

enum { FEWEST_NODES = 3, RECENT_ROUNDS = 3 };

static void find_usual(struct usual_clock *usual, const struct series_table *nodes, uint64_t round,
                       uint64_t tick)
{
    double *times = NEW(double, nodes->count), period = 0;
    size_t count = 0;
    for (const struct series *node = nodes->newest; node && round - node->seen < RECENT_ROUNDS;
         node = node->older) {
        if (!node->link || tick - node->link->tick > 2 * nodes->count)
            continue;
        times[count++] = node->link->time;
        period = fmax(period, node->link->spacing);
    }
    *usual = (struct usual_clock){.time = median(times, count, MEDIAN_LOW),
                                  .tolerance = 2 * samples_overdue_after(period),
                                  .round = round,
                                  .is_known = count >= FEWEST_NODES,
                                  .noted = usual->noted};
    free(times);
}

void note_clock_skew(struct usual_clock *usual, const char *node, double skew)
{
    struct buf text = {0};
    add_rounded_duration(&text, fabs(skew));
    note_tally(&usual->noted, "node %.80s: its clock is %s %s the others'", text_or(node, ""),
               buf_text(&text), skew > 0 ? "ahead of" : "behind");
    buf_free(&text);
}

double clock_skew_of(struct usual_clock *usual, const struct series_table *nodes, uint64_t round,
                     const struct series *node, size_t node_samples, double before)
{
    usual->samples++;
    /* Only a node whose samples come among the others' can be compared with them. */
    unsigned company = node->link->company;
    if (nodes->count < FEWEST_NODES || company == 0 || (company < 3 && company + 1 < node_samples))
        return before;
    if (round != usual->round && 4 * usual->samples >= nodes->count)
        find_usual(usual, nodes, round, node->link->tick);
    double skew = node->time - usual->time;
    if (!usual->is_known || round != usual->round || fabs(skew - before) <= usual->tolerance)
        return before;
    skew = fabs(skew) <= usual->tolerance ? 0 : skew;
    if (skew != 0)
        note_clock_skew(usual, node->node, skew);
    return skew;
}
