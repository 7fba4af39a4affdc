#include "series/join/align.h"

#include "base/mem.h"
#include "base/quantile.h"
#include "base/sort.h"
#include "series/period.h"

enum {
    ABSENT_ROUNDS = 6, /* rounds after which a source is no longer read for a node that it lacks */
    STEPS_TO_TRUST = 3,
    RECENT_ROWS = 8,
};

static const double tight_tolerance_seconds = 0.005; /* the tolerance while the period is unknown */

struct entry {
    struct row *row;
    double time;
};

/* The queue of one source's rows of the node. */
struct row_queue {
    struct entry *entries; /* from `first` to `end` */
    size_t first, end, capacity;
    double last_time;
    uint64_t seen; /* the source's round at the latest row */
};

struct aligner {
    double written[RECENT_ROWS]; /* the times of the latest joined rows, the latest first */
    size_t count;
    struct row_queue queues[];
};

struct aligner *aligner_new(const struct join_state *join)
{
    struct aligner *aligner =
        mem_zeroed(1, sizeof *aligner + join->count * sizeof *aligner->queues);
    aligner->count = join->count;
    for (size_t i = 0; i < RECENT_ROWS; i++)
        aligner->written[i] = NAN;
    for (size_t i = 0; i < join->count; i++)
        aligner->queues[i] = (struct row_queue){.last_time = NAN, .seen = join->sources[i].round};
    return aligner;
}

void aligner_free(void *state)
{
    struct aligner *aligner = state;
    for (size_t i = 0; aligner && i < aligner->count; i++) {
        struct row_queue *queue = &aligner->queues[i];
        for (size_t at = queue->first; at < queue->end; at++)
            row_free(queue->entries[at].row);
        free(queue->entries);
    }
    free(aligner);
}

static size_t queued(const struct row_queue *queue)
{
    return queue->end - queue->first;
}

static void learn_step(struct join_state *join, struct source_state *source, double step)
{
    if (!(step > 0) || source->step_count == JOIN_STEPS)
        return;
    source->steps[source->step_count++] = step;
    qsort(source->steps, source->step_count, sizeof step, compare_doubles);
    join->period = 0;
    for (const struct source_state *s = join->sources; s < join->sources + join->count; s++) {
        double period = sorted_median(s->steps, s->step_count, MEDIAN_LOW);
        if (s->step_count && (join->period == 0 || period < join->period))
            join->period = period;
    }
}

static bool period_is_trusted(const struct join_state *join)
{
    for (size_t i = 0; i < join->count; i++)
        if (join->sources[i].step_count >= STEPS_TO_TRUST)
            return true;
    return false;
}

static bool is_duplicate(const struct aligner *aligner, const struct row_queue *queue, double time,
                         double period)
{
    for (size_t i = 0; i < RECENT_ROWS && time <= aligner->written[0] + period / 16; i++)
        if (fabs(time - aligner->written[i]) <= period / 16 &&
            aligner->written[0] - time <= JUMP_PERIODS * period)
            return true;
    for (size_t at = queue->end; at > queue->first && queue->end - at < RECENT_ROWS; at--)
        if (queue->entries[at - 1].time == time && queue->last_time - time <= JUMP_PERIODS * period)
            return true;
    return false;
}

void aligner_add(struct aligner *aligner, struct join_state *join, size_t number,
                 const struct row *row, double time)
{
    struct row_queue *queue = &aligner->queues[number];
    struct source_state *source = &join->sources[number];
    if (isnan(time))
        time = isnan(queue->last_time) ? 0 : queue->last_time + 1;
    if (is_duplicate(aligner, queue, time, period_is_trusted(join) ? join->period : 0)) {
        join->repeated++;
        return;
    }
    learn_step(join, source, fabs(time - queue->last_time));
    source->round += queue->seen == source->round && !isnan(queue->last_time);
    source->time = queue->last_time = time;
    queue->seen = source->round;

    if (queue->first > 0 && queue->first >= queued(queue)) {
        memmove(queue->entries, queue->entries + queue->first,
                queued(queue) * sizeof *queue->entries);
        queue->end -= queue->first;
        queue->first = 0;
    }
    struct entry *entries = RESERVE(queue->entries, queue->capacity, queue->end + 1);
    size_t at = queue->end++;
    for (; at > queue->first && entries[at - 1].time > time &&
           entries[at - 1].time - time <= JUMP_PERIODS * join->period;
         at--)
        entries[at] = entries[at - 1];
    entries[at] = (struct entry){row_clone(row), time};
}

static double head_time(const struct row_queue *queue)
{
    return queued(queue) ? queue->entries[queue->first].time : NAN;
}

static bool steps_back(const struct row_queue *queue, double period)
{
    for (size_t at = queue->first + 1; at < queue->end; at++)
        if (queue->entries[at].time < queue->entries[at - 1].time - JUMP_PERIODS * period)
            return true;
    return false;
}

/* Returns whether to stop waiting for a source's rows up to `time`. If not, and reading the source
 * would help, it becomes the wanted one. */
static bool has_no_more(const struct aligner *aligner, const struct join_state *join, size_t number,
                        double time, size_t waiting, size_t *wanted)
{
    const struct source_state *source = &join->sources[number];
    uint64_t idle = source->round - aligner->queues[number].seen;
    bool piled_up = waiting >= JOIN_PATIENCE;
    if (source->ended || (source->stalled && piled_up) ||
        (idle >= JOIN_PATIENCE && (source->time > time || piled_up)))
        return true;
    if (idle < ABSENT_ROUNDS && !source->stalled && *wanted == NOT_FOUND)
        *wanted = number;
    return false;
}

/* Returns the time to join next when some sources have stepped back in time and others have not, or
 * NaN to wait. If the others soon step back too, as at the end of a run, their remaining rows go
 * first. If not, the rows that stepped back do. */
static double time_across_step(const struct aligner *aligner, const struct join_state *join,
                               double back, double forward, size_t waiting, size_t *wanted)
{
    double boundary = aligner->written[0] - JUMP_PERIODS * join->period;
    bool decided = true;
    for (size_t i = 0; i < aligner->count; i++) {
        const struct row_queue *queue = &aligner->queues[i];
        if (head_time(queue) < boundary) {
            if (queued(queue) == 2 &&
                fabs(queue->last_time - forward) <= JUMP_PERIODS * join->period)
                return back; /* one stray row */
            decided &= queued(queue) > 1 || has_no_more(aligner, join, i, forward, waiting, wanted);
        } else if (queued(queue) && !steps_back(queue, join->period)) {
            if (queued(queue) >= JOIN_PATIENCE)
                return back;
            decided &= has_no_more(aligner, join, i, forward, waiting, wanted);
        }
    }
    return decided ? forward : NAN;
}

/* Returns whether each source either has its row for `time` or will not have one. */
static bool others_have_passed(const struct aligner *aligner, const struct join_state *join,
                               double time, double tolerance, size_t waiting, size_t *wanted)
{
    bool trusted = period_is_trusted(join), passed = true;
    for (size_t i = 0; i < aligner->count; i++) {
        const struct row_queue *queue = &aligner->queues[i];
        if (fabs(head_time(queue) - time) <= tolerance)
            continue;
        bool beyond =
            queued(queue) && (fabs(queue->last_time - time) > JUMP_PERIODS * join->period ||
                              steps_back(queue, join->period));
        passed &= (trusted && beyond) || has_no_more(aligner, join, i, time, waiting, wanted);
    }
    return passed;
}

static void take_heads(struct aligner *aligner, double earliest, double tolerance,
                       struct row **rows, double *time)
{
    for (size_t i = aligner->count; i-- > 0;) {
        struct row_queue *queue = &aligner->queues[i];
        rows[i] = NULL;
        if (fabs(head_time(queue) - earliest) <= tolerance) {
            *time = head_time(queue);
            rows[i] = queue->entries[queue->first++].row;
        }
    }
    memmove(aligner->written + 1, aligner->written, (RECENT_ROWS - 1) * sizeof *time);
    aligner->written[0] = *time;
}

enum align_status aligner_next(struct aligner *aligner, const struct join_state *join, bool force,
                               struct row **rows, double *time, size_t *wanted)
{
    double back = NAN, forward = NAN;
    size_t waiting = 0;
    bool any_ended = false;
    for (size_t i = 0; i < aligner->count; i++) {
        double head = head_time(&aligner->queues[i]);
        double *side = head < aligner->written[0] - JUMP_PERIODS * join->period ? &back : &forward;
        *side = head < *side || isnan(*side) ? head : *side;
        waiting = max_size(waiting, queued(&aligner->queues[i]));
        any_ended |= join->sources[i].ended;
    }
    if (waiting == 0)
        return ALIGN_IDLE;
    *wanted = NOT_FOUND;
    double earliest = isnan(forward) ? back : forward;
    if (!isnan(back) && !isnan(forward) && !force)
        earliest = time_across_step(aligner, join, back, forward, waiting, wanted);
    double tolerance =
        join->period ? join->period * 0.499 : 0.499; /* with no step to go by, 1 Hz is assumed */
    if (!period_is_trusted(join) && !force && !any_ended)
        tolerance = fmin(tolerance, tight_tolerance_seconds);
    if (isnan(earliest) ||
        (!force && !others_have_passed(aligner, join, earliest, tolerance, waiting, wanted)))
        return *wanted == NOT_FOUND ? ALIGN_IDLE : ALIGN_NEEDS_SOURCE;
    take_heads(aligner, earliest, tolerance, rows, time);
    return ALIGN_READY;
}
