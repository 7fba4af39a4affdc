#include "series/steps/sample_order.h"

#include "base/mem.h"
#include "base/note.h"
#include "series/period.h"
#include "series/series_name.h"
#include "text/timestamp.h"

/* Closer than a millisecond, rows are copies or of several devices, and give no rate. */
static const double least_spacing = 0.9e-3;

int sample_order_bind(struct sample_order *order, const struct schema *schema, struct error *err)
{
    if (schema_expect(schema, KIND_SAMPLES, err) < 0)
        return -1;
    order->keys = key_slots_of(schema);
    if (!order->has_advised && !keys_have_time(&order->keys) && order->period == 0) {
        note("the rows have no time, so they are taken to be 1 s apart; --period says otherwise");
        order->has_advised = true;
    }
    return 0;
}

static double time_of(const struct sample_order *order, const struct row *row,
                      const struct series *node)
{
    if (keys_have_time(&order->keys))
        return row_span(row, &order->keys).start;
    double period = order->period > 0 ? order->period : 1;
    return node ? (round(node->time / period) + 1) * period : 0;
}

struct series *sample_order_node(struct sample_order *order, const char *name, struct error *err)
{
    struct series *node = series_table_touch(&order->nodes, name, NULL, order->round, err);
    if (node && !node->state)
        node->state = mem_zeroed(1, order->node_bytes);
    return node;
}

static bool is_skipped(struct sample_order *order, const struct series *known, double time)
{
    if (!(fabs(time) < 1e12)) {
        note_tally(&order->skipped, "skipped a row that has no time");
        return true;
    }
    if (!known || time - known->time >= least_spacing)
        return false;
    const struct ordered_node *state = known->state;
    if (state->resumes) {
        order->seen_before++;
        return true;
    }
    double delay = known->time - time;
    if (!(delay < 1e-3 || delay <= JUMP_PERIODS * state->spacing))
        return false;
    char text[TIME_TEXT_BYTES], series[SERIES_NAME_BYTES];
    note_tally(&order->skipped, "%s: skipped a repeated or late sample at %s",
               series_name(known->node, NULL, series), format_time(time, text));
    return true;
}

enum sample_place sample_order_take(struct sample_order *order, const struct row *row,
                                    struct series **node, struct error *err)
{
    const char *name = row_text(row, order->keys.node);
    name = name && *name ? name : NULL;
    struct series *known = series_table_find(&order->nodes, name, NULL);
    double time = time_of(order, row, known), spacing = known ? time - known->time : NAN;
    if (is_skipped(order, known, time))
        return SAMPLE_SKIPPED;
    order->round += known && known->seen == order->round;
    if (known)
        series_table_renew(&order->nodes, known, order->round);
    if (!(*node = known ? known : sample_order_node(order, name, err)))
        return SAMPLE_FAILED;
    bool follows = spacing > 0;
    *(struct ordered_node *)(*node)->state =
        (struct ordered_node){.spacing = follows ? spacing : NAN};
    (*node)->time = time;
    order->latest_time = time > order->latest_time ? time : order->latest_time;
    return follows ? SAMPLE_FOLLOWS : SAMPLE_RESTARTS;
}

void sample_order_report(const struct sample_order *order)
{
    note_total(order->skipped, "rows were skipped");
    if (order->seen_before)
        note("skipped %zu sample%s from before the end of the earlier run", order->seen_before,
             plural(order->seen_before));
}

void sample_order_free(struct sample_order *order)
{
    series_table_free(&order->nodes, free);
}
