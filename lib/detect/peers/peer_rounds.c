#include "detect/peers/peer_rounds.h"

#include "base/clock.h"
#include "base/note.h"
#include "text/number.h"

/* A step waits for its late nodes until a later one has begun, and for this many rounds. */
enum { PATIENT_ROUNDS = 2, MOST_ROUNDS_AHEAD = 600, MOST_HELD_BYTES = 256 << 20 };

/* A first sample that is no older than this comes from a live source. */
static const double live_seconds = 10;

int peer_rounds_bind(struct peer_rounds *rounds, const struct schema *schema, struct error *err)
{
    rounds->judge.group_key = text_or(rounds->by, "job");
    const struct column *group = schema_find(schema, rounds->judge.group_key);
    if (!group && rounds->by)
        return fail(err, "no column '%s', which --by names; tscat --info lists the columns",
                    rounds->by);
    rounds->group_column = group ? *group : (struct column){0};
    return 0;
}

static const char *group_of(const struct peer_rounds *rounds, const struct row *row,
                            char number[NUMBER_TEXT_BYTES])
{
    const struct column *column = &rounds->group_column;
    const char *group = NULL;
    if (column->name && column_is_field(column)) {
        group = row_text(row, column->slot);
    } else if (column->name && !isnan(cell_number(row->cells[column->slot], column->type))) {
        format_number(cell_number(row->cells[column->slot], column->type), number);
        group = number;
    }
    /* LDMS writes 0 where no job runs. */
    return !rounds->by && same_text(group, "0") ? NULL : group;
}

static void take_sample(struct peer_rounds *rounds, struct peer_node *node,
                        const struct step_event *event)
{
    if (!rounds->latest_node)
        rounds->holds_steps = fabs(unix_seconds() - event->time) > live_seconds;
    else if (node != rounds->latest_node && node->keys && !event->restarts)
        rounds->holds_steps = false;
    rounds->latest_node = node;
    rounds->awaited += !node->is_awaited;
    node->is_awaited = true;
    char number[NUMBER_TEXT_BYTES];
    row_keys_renew(&node->keys, event, group_of(rounds, event->row, number));
}

static int judge_steps(struct peer_rounds *rounds, size_t first, size_t count, struct error *err)
{
    int status = 0;
    for (size_t i = first; i < first + count && status == 0; i++)
        status = judge_step(&rounds->judge, &rounds->queue.steps[i], err);
    step_queue_remove(&rounds->queue, first, count);
    return status;
}

/* The rows of a long gap are judged at once, as no peer needs them. */
static int judge_silence(struct peer_rounds *rounds, const struct queued_row *row,
                         struct error *err)
{
    size_t earlier = 0;
    while (row->node->queued_rows > 0 && earlier < rounds->queue.count &&
           rounds->queue.steps[earlier].end < row->span.end)
        earlier++;
    return judge_steps(rounds, 0, earlier, err) < 0 ? -1
                                                    : judge_empty_row(&rounds->judge, row, err);
}

static int take_step(struct peer_rounds *rounds, struct peer_node *node,
                     const struct step_event *event, struct error *err)
{
    struct queued_row row = {node, node->keys, event->span,
                             event->is_silent ? event_silent_since(event) : NAN,
                             .width = rounds->judge.comparison.metrics->count};
    if (event->is_silent) {
        rounds->awaited -= node->is_awaited;
        node->is_awaited = false;
        if (!rounds->holds_steps)
            return judge_silence(rounds, &row, err);
    }
    node->queued_rows++;
    step_queue_add(&rounds->queue, row, event, event->result);
    return 0;
}

static int judge_ready_steps(struct peer_rounds *rounds, uint64_t round, struct error *err)
{
    struct step_queue *queue = &rounds->queue;
    if (rounds->holds_steps && queue->bytes > MOST_HELD_BYTES) {
        note("too many rows of one node after another to compare; put them in order of time");
        rounds->holds_steps = false;
    }
    if (rounds->holds_steps)
        return 0;
    size_t ready = 0;
    for (size_t i = 0; i < queue->count; i++)
        if (queue->steps[i].count >= rounds->awaited ||
            (i == ready && i + 1 < queue->count && round > queue->steps[i].round + PATIENT_ROUNDS))
            ready = i + 1;
    if (judge_steps(rounds, 0, ready, err) < 0)
        return -1;
    /* The steps of a node whose clock is ahead would otherwise pile up. */
    for (size_t i = 1; i + 1 < queue->count; i++)
        if (round > queue->steps[i].round + MOST_ROUNDS_AHEAD)
            return judge_steps(rounds, i, 1, err);
    return 0;
}

int peer_rounds_take(struct peer_rounds *rounds, struct peer_node *node,
                     const struct step_event *event, struct error *err)
{
    if (event->row)
        take_sample(rounds, node, event);
    if (event->closes && node->keys && take_step(rounds, node, event, err) < 0)
        return -1;
    return event->is_last_of_row ? judge_ready_steps(rounds, event->round, err) : 0;
}

int peer_rounds_finish(struct peer_rounds *rounds, struct error *err)
{
    return judge_steps(rounds, 0, rounds->queue.count, err);
}

void peer_rounds_free(struct peer_rounds *rounds)
{
    step_queue_free(&rounds->queue);
    peer_judge_free(&rounds->judge);
}
