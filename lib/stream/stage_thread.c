#include "stream/stage_thread.h"

#include "base/arena.h"
#include "base/helper_thread.h"
#include "base/mem.h"

/* Enough work to pay for the start of a thread, and little enough to stay in the cache. */
enum { BATCH_BYTES = 1 << 20 };

struct batch {
    struct sink sink;
    struct arena memory;
    struct row **rows;
    size_t count, capacity;
};

struct stage_thread {
    struct sink sink;
    struct sink *stage, *next;
    struct batch filling, running, made;
    bool has_thread, is_running;
    pthread_t thread;
    int status;
    struct error error;
};

static int batch_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    (void)sink, (void)schema, (void)err;
    return 0;
}

static int batch_add(struct sink *sink, const struct row *row, struct error *err)
{
    struct batch *batch = (struct batch *)sink;
    (void)err;
    /* One reference covers a run of rows with the same schema. */
    if (batch->count == 0 || batch->rows[batch->count - 1]->schema != row->schema)
        schema_retain(row->schema);
    RESERVE(batch->rows, batch->capacity, batch->count + 1);
    batch->rows[batch->count++] = row_copy_into(arena_take(&batch->memory, row_bytes(row)), row);
    return 0;
}

static void batch_clear(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        if (i + 1 == batch->count || batch->rows[i + 1]->schema != batch->rows[i]->schema)
            schema_release((struct schema *)batch->rows[i]->schema);
    batch->count = 0;
    arena_reset(&batch->memory);
}

static int batch_move(struct batch *batch, struct sink *to, struct error *err)
{
    int status = 0;
    for (size_t i = 0; i < batch->count && status == 0; i++)
        status = sink_row(to, batch->rows[i], err);
    batch_clear(batch);
    return status;
}

static void batch_free(struct batch *batch)
{
    batch_clear(batch);
    arena_free(&batch->memory);
    free(batch->rows);
}

static void *run_batch(void *argument)
{
    struct stage_thread *self = argument;
    self->status = batch_move(&self->running, self->stage, &self->error);
    return NULL;
}

static void join(struct stage_thread *self)
{
    if (self->is_running)
        pthread_join(self->thread, NULL);
    self->is_running = false;
}

/* Waits for the running batch, and passes on what the stage has made. */
static int collect(struct stage_thread *self, struct error *err)
{
    join(self);
    if (self->status == 0)
        return batch_move(&self->made, self->next, err);
    *err = self->error;
    return -1;
}

static int catch_up(struct stage_thread *self, struct error *err)
{
    return collect(self, err) < 0 ? -1 : batch_move(&self->filling, self->stage, err);
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct stage_thread *self = (struct stage_thread *)sink;
    return catch_up(self, err) < 0 ? -1 : sink_header(self->stage, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct stage_thread *self = (struct stage_thread *)sink;
    if (batch_add(&self->filling.sink, row, err) < 0)
        return -1;
    if (arena_mark(&self->filling.memory) < BATCH_BYTES)
        return 0;
    if (collect(self, err) < 0)
        return -1;
    struct batch empty = self->running;
    self->running = self->filling;
    self->filling = empty;
    self->is_running = self->has_thread && helper_thread_start(&self->thread, 0, run_batch, self);
    if (!self->is_running)
        run_batch(self);
    return 0;
}

static int finish(struct sink *sink, struct error *err)
{
    struct stage_thread *self = (struct stage_thread *)sink;
    return catch_up(self, err) < 0 || sink_finish(self->stage, err) < 0 ? -1 : collect(self, err);
}

static void release(struct sink *sink)
{
    struct stage_thread *self = (struct stage_thread *)sink;
    join(self);
    batch_free(&self->filling);
    batch_free(&self->running);
    batch_free(&self->made);
    sink_free(self->stage);
    free(self);
}

struct sink *stage_thread_new(stage_maker *make, const void *options, struct sink *next,
                              bool has_thread)
{
    struct stage_thread *self = NEW(struct stage_thread, 1);
    *self = (struct stage_thread){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .next = next,
        .made.sink = {.header = batch_header, .row = batch_add},
        .has_thread = has_thread};
    self->stage = make(options, &self->made.sink);
    return &self->sink;
}
