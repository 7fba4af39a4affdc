#include "detect/peers/step_queue.h"

/* Ends that are this close are one. */
static const double slack_seconds = 1e-4;

void row_keys_release(struct row_keys *keys)
{
    if (!keys || --keys->users > 0)
        return;
    for (size_t i = 0; i < keys->count; i++)
        free(keys->keys[i]);
    free(keys->group);
    free(keys);
}

void row_keys_renew(struct row_keys **keys, const struct step_event *event, const char *group)
{
    struct row_keys *old = *keys;
    bool are_same = old && old->count == event->key_count && same_text(old->group, group);
    for (size_t i = 0; are_same && i < old->count; i++)
        are_same = same_text(old->keys[i], event->keys[i]);
    if (are_same)
        return;
    *keys = mem_zeroed(1, sizeof **keys + event->key_count * sizeof(char *));
    **keys = (struct row_keys){1, event->key_count, mem_strdup(group)};
    for (size_t i = 0; i < event->key_count; i++)
        (*keys)->keys[i] = mem_strdup(event->keys[i]);
    row_keys_release(old);
}

/* A clock can be wrong by a zone. A node that is further off is of another time. */
static double shift_of(const struct step_event *event)
{
    bool is_skewed = event->skew != 0 && fabs(event->skew) <= 14 * 3600;
    return is_skewed ? nearbyint(event->skew / event->step) * event->step : 0;
}

/* Half of a growing array may be unused. */
static size_t bytes_of(const struct queued_row *row)
{
    return 2 * (sizeof *row + row->width * sizeof(struct peer_value));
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

void step_queue_add(struct step_queue *queue, struct queued_row row, const struct step_event *event,
                    const struct peer_value *values)
{
    double end = row.span.end - shift_of(event);
    size_t at = count_earlier(queue, end);
    if (at == queue->count || queue->steps[at].end > end + slack_seconds) {
        RESERVE(queue->steps, queue->capacity, queue->count + 1);
        memmove(queue->steps + at + 1, queue->steps + at,
                (queue->count++ - at) * sizeof *queue->steps);
        queue->steps[at] = queue->spare;
        queue->steps[at].end = end;
        queue->spare = (struct queued_step){0};
    }
    struct queued_step *step = &queue->steps[at];
    row.first = values ? step->value_count : NOT_FOUND;
    row.width = values ? row.width : 0;
    row.keys->users++;
    RESERVE(step->values, step->value_capacity, step->value_count + row.width + 1);
    if (values)
        memcpy(step->values + row.first, values, row.width * sizeof *values);
    step->value_count += row.width;
    RESERVE(step->rows, step->capacity, step->count + 1)[step->count] = row;
    step->count++;
    step->round = event->round;
    queue->bytes += bytes_of(&row);
}

static void free_spare(struct step_queue *queue)
{
    free(queue->spare.rows);
    free(queue->spare.values);
}

void step_queue_remove(struct step_queue *queue, size_t first, size_t count)
{
    if (count == 0)
        return;
    struct queued_step *steps = queue->steps + first;
    for (struct queued_step *step = steps; step != steps + count; step++) {
        for (struct queued_row *row = step->rows; row != step->rows + step->count; row++) {
            queue->bytes -= bytes_of(row);
            row_keys_release(row->keys);
        }
        free_spare(queue);
        step->count = step->value_count = 0;
        queue->spare = *step;
    }
    queue->count -= count;
    memmove(steps, steps + count, (queue->count - first) * sizeof *steps);
}

void step_queue_free(struct step_queue *queue)
{
    step_queue_remove(queue, 0, queue->count);
    free_spare(queue);
    free(queue->steps);
}
