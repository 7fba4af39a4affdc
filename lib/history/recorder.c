#include "history/recorder.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/helper_thread.h"
#include "base/note.h"
#include "base/stop.h"
#include "history/history_file.h"
#include "history/prune.h"

enum { QUEUE_ROWS = 64, SEGMENTS = 16, STACK_BYTES = 256 << 10 };

/* In seconds. */
static const double longest_segment = 1800, sync_period = 10, retry_period = 5, patience = 1;

struct recorder {
    struct sink sink;
    const struct history_options *options;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct row *queue[QUEUE_ROWS];
    size_t queued, lost;
    double busy_since; /* NaN while the thread waits for rows */
    bool is_closing, has_ended, has_said_stall;

    /* The rest is the thread's own. */
    struct history_file segment;
    double retry_at;
    bool has_failed;
};

static double segment_seconds(const struct history_options *options)
{
    return fmin(longest_segment, options->most_seconds / SEGMENTS);
}

/* The room that is left is for the segments that are being written. */
static void prune(struct recorder *self)
{
    const struct history_options *options = self->options;
    prune_history(options->folder, options->most_bytes * (1 - 2.0 / SEGMENTS),
                  options->most_seconds);
}

static int end_segment(struct recorder *self, struct error *err)
{
    int status = self->segment.schema ? history_file_finish(&self->segment, err) : 0;
    history_file_close(&self->segment);
    return status;
}

static int write_rows(struct recorder *self, struct row *const *rows, size_t count,
                      struct error *err)
{
    const struct history_options *options = self->options;
    struct history_file *segment = &self->segment;
    double now = monotonic_seconds();
    if (segment->path &&
        (now - segment->opened_at >= segment_seconds(options) ||
         (double)segment->out.written >= options->most_bytes / SEGMENTS) &&
        end_segment(self, err) < 0)
        return -1;
    if (!segment->path && count > 0) {
        mkdir(options->folder, 0777);
        prune(self);
        if (history_file_open(segment, options->folder, options->name, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < count; i++)
        if (history_file_add(segment, rows[i], err) < 0)
            return -1;
    return !segment->path || segment->is_synced
               ? 0
               : history_file_flush(segment, now - segment->synced_at >= sync_period, err);
}

/* Returns whether the rows are kept. After a failure, each try is with a new file. */
static bool record(struct recorder *self, struct row *const *rows, size_t count, bool is_last)
{
    struct error err;
    if (monotonic_seconds() < self->retry_at || (self->has_failed && count == 0))
        return count == 0;
    bool has_failed =
        write_rows(self, rows, count, &err) < 0 || (is_last && end_segment(self, &err) < 0);
    if (has_failed && !self->has_failed)
        note("%s; going on, and trying again", err.message);
    if (!has_failed && self->has_failed)
        note("%s: is written again", self->options->folder);
    if ((self->has_failed = has_failed)) {
        history_file_close(&self->segment);
        self->retry_at = monotonic_seconds() + retry_period;
    }
    return !has_failed;
}

/* It also wakes with no rows, to sync the last ones and to end a segment that is old. */
static void *serve(void *argument)
{
    struct recorder *self = argument;
    helper_thread_close_output();
    pthread_mutex_lock(&self->lock);
    for (bool is_last = false; !is_last;) {
        self->busy_since = NAN;
        if (self->queued == 0 && !self->is_closing)
            condition_wait_until(&self->changed, &self->lock, monotonic_seconds() + sync_period);
        struct row *rows[QUEUE_ROWS];
        size_t count = self->queued;
        memcpy(rows, self->queue, sizeof rows);
        self->queued = 0;
        self->busy_since = monotonic_seconds();
        is_last = self->is_closing;
        pthread_cond_broadcast(&self->changed);
        pthread_mutex_unlock(&self->lock);
        bool is_kept = record(self, rows, count, is_last);
        for (size_t i = 0; i < count; i++)
            row_free(rows[i]);
        pthread_mutex_lock(&self->lock);
        self->lost += is_kept ? 0 : max_size(count, is_last);
    }
    self->has_ended = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* Waits for the thread, with the lock held. Returns false once one of its writes has taken so long.
 */
static bool await_thread(struct recorder *self, double seconds)
{
    double now = monotonic_seconds(), deadline = fmin(self->busy_since, now) + seconds;
    if (now < deadline)
        condition_wait_until(&self->changed, &self->lock, deadline);
    return now < deadline;
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    (void)sink, (void)schema, (void)err;
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct recorder *self = (struct recorder *)sink;
    (void)err;
    pthread_mutex_lock(&self->lock);
    while (self->queued == QUEUE_ROWS && await_thread(self, 2 * patience))
        continue;
    bool stalls = self->queued == QUEUE_ROWS;
    if (stalls && !self->has_said_stall)
        note("%s: its disk does not answer; going on without it", self->options->folder);
    self->has_said_stall = stalls;
    self->lost += stalls;
    if (!stalls)
        self->queue[self->queued++] = row_clone(row);
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return 0;
}

/* Returns whether the thread has ended. */
static bool close_recorder(struct recorder *self)
{
    pthread_mutex_lock(&self->lock);
    self->is_closing = true;
    pthread_cond_broadcast(&self->changed);
    while (!self->has_ended && await_thread(self, stop_requested() ? patience : 10 * patience))
        continue;
    bool has_ended = self->has_ended;
    pthread_mutex_unlock(&self->lock);
    return has_ended;
}

static int finish(struct sink *sink, struct error *err)
{
    struct recorder *self = (struct recorder *)sink;
    if ((close_recorder(self) && self->lost == 0) || stop_requested())
        return 0;
    return fail(err, "%s: some rows could not be kept there", self->options->folder);
}

/* A thread that hangs keeps what it may still use. */
static void release(struct sink *sink)
{
    struct recorder *self = (struct recorder *)sink;
    if (!close_recorder(self))
        return;
    pthread_join(self->thread, NULL);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

struct sink *recorder_new(const struct history_options *options, struct error *err)
{
    struct recorder *self = NEW(struct recorder, 1);
    *self = (struct recorder){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .options = options,
        .busy_since = NAN};
    pthread_mutex_init(&self->lock, NULL);
    condition_init(&self->changed);
    if (helper_thread_start(&self->thread, STACK_BYTES, serve, self))
        return &self->sink;
    free(self);
    error_set(err, ERROR_DATA, "cannot start a thread; raise the limit of tasks or of memory");
    return NULL;
}
