#include "detect/peers/step_queue.h"

/* Ends that are this close are one. */
static const double slack_seconds = 1e-4;

/* A clock can be wrong by a zone. A node that is further off is of another time. */
static double shift_of(const struct stepped_node *node)
{
    bool is_skewed = node->skew != 0 && fabs(node->skew) <= 14 * 3600;
    return is_skewed ? nearbyint(node->skew / node->clock.step) * node->clock.step : 0;
}

static size_t bytes_of(const struct queued_row *row)
{
    return 2 * sizeof *row + row->width * sizeof *row->values +
           2 * row->key_count * sizeof *row->fields;
}

static size_t count_earlier(const struct step_queue *queue, double end)
{
    size_t low = 0, high = queue->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (queue->steps[middle].end < end - slack_seconds)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void step_queue_add(struct step_queue *queue, const struct queued_row *row, uint64_t round)
{

    double end = row->step.span.end - shift_of(row->node);
    size_t at = count_earlier(queue, end);
    if (at == queue->count || queue->steps[at].end > end + slack_seconds) {
        RESERVE(queue->steps, queue->capacity, queue->count + 1);
        memmove(queue->steps + at + 1, queue->steps + at,
                (queue->count++ - at) * sizeof *queue->steps);
        queue->steps[at] = (struct queued_step){.end = end};
    }
    struct queued_step *step = &queue->steps[at];
    RESERVE(step->rows, step->capacity, step->count + 1)[step->count] = *row;
    step->count++;
    step->round = round;
    queue->bytes += bytes_of(row);
}

void step_queue_remove(struct step_queue *queue, size_t first, size_t count)
{
    if (count == 0)
        return;
    struct queued_step *steps = queue->steps + first;
    for (struct queued_step *step = steps; step != steps + count; step++) {
        for (struct queued_row *row = step->rows; row != step->rows + step->count; row++) {
            queue->bytes -= bytes_of(row);
            free(row->fields);
            free(row->values);
        }
        free(step->rows);
    }
    queue->count -= count;
    memmove(steps, steps + count, (queue->count - first) * sizeof *steps);
}

void step_queue_free(struct step_queue *queue)
{
    step_queue_remove(queue, 0, queue->count);
    free(queue->steps);
}
