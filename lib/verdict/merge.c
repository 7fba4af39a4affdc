#include "verdict/merge.h"

#include <poll.h>

#include "base/clock.h"
#include "base/note.h"
#include "base/stop.h"
#include "verdict/combiner.h"

/* How long a row waits for a live input that might still give an earlier one. */
static const double patience_seconds = 1;
static const double stopping_poll_seconds = 0.05;

struct merge_input {
    struct reader *reader;
    struct row row; /* read but not yet taken, if it has a schema */
    double end;     /* of that row */
    bool has_ended;
    bool is_stalled; /* it is not waited for until it gives a row */
};

struct merge {
    struct merge_input *inputs;
    struct pollfd *watched;
    size_t count;
    struct combiner *combiner;
    double deadline; /* of the present wait; 0 if there is none */
    bool has_failed;
    struct error failure; /* the first */
};

static void give_up(struct merge *merge, size_t index, const struct error *why)
{
    merge->inputs[index].has_ended = true;
    merge->inputs[index].row.schema = NULL;
    combiner_lose(merge->combiner, index);
    if (!merge->has_failed)
        merge->failure = *why;
    merge->has_failed = true;
    for (size_t i = 0; i < merge->count; i++) {
        if (!merge->inputs[i].has_ended) {
            note("%s; going on with the other verdicts", why->message);
            return;
        }
    }
}

static void read_ahead(struct merge *merge, size_t index)
{
    struct merge_input *input = &merge->inputs[index];
    while (!input->has_ended && !input->row.schema) {
        struct error why;
        struct row row;
        enum read_status status = reader_next(input->reader, false, &row, &why);
        if (status == READ_WOULD_BLOCK)
            return;
        if ((status == READ_HEADER &&
             combiner_bind(merge->combiner, index, row.schema, &why) < 0) ||
            (status == READ_OK &&
             combiner_check(merge->combiner, index, &row, &input->end, &why) < 0))
            status = reader_locate(input->reader, &why);
        if (status == READ_FAILED) {
            give_up(merge, index, &why);
        } else if (status == READ_END) {
            input->has_ended = true;
        } else if (status == READ_OK) {
            input->row = row;
            input->is_stalled = false;
        }
    }
}

static bool is_awaited(const struct merge_input *input)
{
    return !input->has_ended && !input->row.schema;
}

/* Waits for an input that has no row ready. A negative time means no limit. */
static void await_input(struct merge *merge, double seconds)
{
    for (size_t i = 0; i < merge->count; i++) {
        const struct merge_input *input = &merge->inputs[i];
        merge->watched[i] =
            (struct pollfd){is_awaited(input) ? reader_input(input->reader)->fd : -1, POLLIN, 0};
    }
    bool is_stopping = stop_requested();
    merge->watched[merge->count] = (struct pollfd){is_stopping ? -1 : stop_descriptor(), POLLIN, 0};
    seconds = is_stopping ? stopping_poll_seconds : seconds;
    poll(merge->watched, merge->count + 1, seconds < 0 ? -1 : (int)ceil(seconds * 1000));
}

/* Returns whether the earliest row at hand has waited long enough, and otherwise waits a while. */
static bool has_waited(struct merge *merge)
{
    double now = monotonic_seconds();
    if (merge->deadline == 0)
        merge->deadline = now + patience_seconds;
    if (now < merge->deadline) {
        await_input(merge, merge->deadline - now);
        return false;
    }
    for (size_t i = 0; i < merge->count; i++)
        merge->inputs[i].is_stalled |= is_awaited(&merge->inputs[i]);
    return true;
}

/* Takes one row, or waits for one. Returns 0 once every input has ended. */
static int advance(struct merge *merge, struct writer *out, struct error *err)
{
    struct merge_input *earliest = NULL;
    bool is_open = false, may_precede = false;
    for (size_t i = 0; i < merge->count; i++) {
        struct merge_input *input = &merge->inputs[i];
        read_ahead(merge, i);
        is_open |= !input->has_ended;
        may_precede |= is_awaited(input) && !input->is_stalled;
        if (input->row.schema && (!earliest || input->end < earliest->end))
            earliest = input;
    }
    if (!earliest) {
        if (combiner_flush(merge->combiner, err) < 0 || (is_open && writer_flush(out, err) < 0))
            return -1;
        if (is_open)
            await_input(merge, -1);
        return is_open;
    }
    if (may_precede && writer_flush(out, err) < 0)
        return -1;
    if (may_precede && !has_waited(merge))
        return 1;
    merge->deadline = 0;
    int status =
        combiner_add(merge->combiner, (size_t)(earliest - merge->inputs), &earliest->row, err);
    earliest->row.schema = NULL;
    return status < 0 ? -1 : 1;
}

int merge_verdict_files(const struct text_list *paths, const struct read_options *options,
                        const char *healthy, struct sink *next, struct writer *out,
                        struct error *err)
{
    struct merge merge = {.inputs = NEW(struct merge_input, paths->count),
                          .watched = NEW(struct pollfd, paths->count + 1),
                          .count = paths->count,
                          .combiner = combiner_new(paths->count, healthy, next)};
    int status = combiner_start(merge.combiner, err) < 0 ? -1 : 1;
    for (size_t i = 0; i < merge.count && status > 0; i++) {
        merge.inputs[i].reader = reader_new(&paths->items[i], 1, NULL, options);
        status = reader_open_next(merge.inputs[i].reader, err) < 0 ? -1 : 1;
    }
    while (status > 0)
        status = advance(&merge, out, err);
    if (status == 0 && merge.has_failed) {
        *err = merge.failure;
        status = -1;
    }
    for (size_t i = 0; i < merge.count; i++)
        reader_free(merge.inputs[i].reader);
    combiner_free(merge.combiner);
    free(merge.inputs);
    free(merge.watched);
    return status;
}
