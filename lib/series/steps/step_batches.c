#include "series/steps/step_batches.h"

#include <stdatomic.h>

#include "base/batch_ring.h"
#include "base/cpu.h"

/* A batch has a block for each node, so that a node's state is fetched once for many events. It
 * must also pay for a change of threads, and stay in the cache. */
enum { LEAST_SHARED_BYTES = 256 << 10, MOST_BYTES_A_NODE = 32 << 10, MOST_BYTES = 16 << 20 };
/* One thread reads, and more than these would only wait for it. */
enum { MOST_THREADS = 8 };

/* One shard's events in one batch. */
struct shard_batch {
    _Alignas(CACHE_LINE) struct step_event *events;
    size_t count, capacity;
    uint32_t *firsts; /* of each node's events */
    size_t first_count, first_capacity;
    struct arena rows;
    _Alignas(CACHE_LINE) struct arena results;
};

struct batch {
    struct shard_batch shards[MOST_THREADS];
    unsigned char *order; /* the shard of each event */
    size_t count, capacity, bytes;
    void **retired;
    size_t retired_count, retired_capacity;
};

struct step_batches {
    struct step_work work;
    void *stage;
    size_t shard_count, workspace_stride;
    bool is_direct;
    char *workspaces; /* by shard, then by part */
    struct batch_ring *ring;
    struct batch *slots, *filling;
    uint64_t number; /* of the batch that is being filled */
    atomic_bool has_failed;
    struct error error;
};

static void start_block(struct step_block *block, const struct step_batches *self,
                        struct shard_batch *shard, size_t consumer)
{
    block->count = 0;
    block->part = consumer % self->work.parts;
    block->workspace = self->workspaces + consumer * self->workspace_stride;
    block->results = block->part == 0 ? &shard->results : NULL;
}

static void work_on_shard(struct step_batches *self, struct shard_batch *shard, size_t consumer)
{
    struct step_block block;
    start_block(&block, self, shard, consumer);
    for (size_t i = 0; i < shard->first_count; i++) {
        for (struct step_event *event = shard->events + shard->firsts[i]; event;
             event = event->next ? shard->events + event->next : NULL) {
            if (block.count == MOST_LANES || (block.count > 0 && event->restarts)) {
                self->work.work(self->stage, &block);
                block.count = 0;
            }
            block.events[block.count++] = event;
        }
    }
    if (block.count > 0)
        self->work.work(self->stage, &block);
}

static void write_event(struct step_batches *self, const struct step_event *event)
{
    if (self->work.write && !self->has_failed &&
        self->work.write(self->stage, event, &self->error) < 0)
        self->has_failed = true;
}

static void write_batch(struct step_batches *self, const struct batch *batch)
{
    size_t written[MOST_THREADS] = {0};
    for (size_t i = 0; i < batch->count; i++)
        write_event(self, &batch->shards[batch->order[i]].events[written[batch->order[i]]++]);
}

static void take_one_by_one(struct step_batches *self, struct shard_batch *shard)
{
    for (size_t i = 0; i < shard->count; i++) {
        for (size_t part = 0; part < self->work.parts; part++) {
            struct step_block block;
            start_block(&block, self, shard, part);
            block.events[block.count++] = &shard->events[i];
            self->work.work(self->stage, &block);
        }
        write_event(self, &shard->events[i]);
    }
}

static void consume(void *context, size_t consumer, size_t slot)
{
    struct step_batches *self = context;
    size_t shard = consumer / self->work.parts;
    if (shard < self->shard_count)
        work_on_shard(self, &self->slots[slot].shards[shard], consumer);
    else
        write_batch(self, &self->slots[slot]);
}

static void *zeroed_lines(size_t count, size_t size)
{
    return memset(mem_aligned(count, size), 0, count * size);
}

struct step_batches *step_batches_new(const struct step_work *work, void *stage, unsigned threads)
{
    struct step_batches *self = NEW(struct step_batches, 1);
    size_t shards = min_size(max_size(threads, 1), MOST_THREADS);
    size_t stride = (work->workspace_bytes / CACHE_LINE + 1) * CACHE_LINE;
    *self = (struct step_batches){
        .work = *work,
        .stage = stage,
        .shard_count = shards,
        .workspace_stride = stride,
        .is_direct = threads == 0,
        .workspaces = zeroed_lines(shards * work->parts, stride),
        .ring = batch_ring_new((unsigned)shards, shards * work->parts + 1, consume, self),
        .number = 1};
    self->filling = self->slots = zeroed_lines(batch_ring_slots(self->ring), sizeof *self->slots);
    return self;
}

struct step_event *step_batches_add(struct step_batches *self, struct batched_node *node,
                                    const struct row *row)
{
    struct batch *batch = self->filling;
    size_t number = (uint32_t)node->number % (uint32_t)self->shard_count;
    struct shard_batch *shard = &batch->shards[number];
    if (batch->count == batch->capacity)
        RESERVE(batch->order, batch->capacity, batch->count + 1);
    batch->order[batch->count++] = (unsigned char)number;
    if (shard->count == shard->capacity)
        RESERVE(shard->events, shard->capacity, shard->count + 1);
    if (node->batch == self->number) {
        shard->events[node->event].next = (uint32_t)shard->count;
    } else {
        RESERVE(shard->firsts, shard->first_capacity, shard->first_count + 1);
        shard->firsts[shard->first_count++] = (uint32_t)shard->count;
    }
    node->batch = self->number;
    node->event = (uint32_t)shard->count;
    struct step_event *event = &shard->events[shard->count++];
    size_t bytes = row && !self->is_direct ? row_bytes(row) : 0;
    event->row = bytes ? row_copy_into(arena_take(&shard->rows, bytes), row) : row;
    event->next = 0;
    batch->bytes += sizeof *event + bytes;
    return event;
}

void step_batches_retire(struct step_batches *self, void *memory)
{
    struct batch *batch = self->filling;
    RESERVE(batch->retired, batch->retired_capacity, batch->retired_count + 1);
    batch->retired[batch->retired_count++] = memory;
}

static void empty_batch(const struct step_batches *self, struct batch *batch)
{
    for (struct shard_batch *shard = batch->shards; shard < batch->shards + self->shard_count;
         shard++) {
        shard->count = shard->first_count = 0;
        arena_reset(&shard->rows);
        arena_reset(&shard->results);
    }
    while (batch->retired_count > 0)
        free(batch->retired[--batch->retired_count]);
    batch->count = batch->bytes = 0;
}

static void start_batch(struct step_batches *self, size_t slot)
{
    empty_batch(self, self->filling = &self->slots[slot]);
    self->number++;
}

static int status_of(const struct step_batches *self, struct error *err)
{
    if (!self->has_failed)
        return 0;
    *err = self->error;
    return -1;
}

int step_batches_pass_on(struct step_batches *self, size_t nodes, struct error *err)
{
    const struct batch *batch = self->filling;
    if (self->is_direct)
        return step_batches_drain(self, err);
    bool is_full =
        batch->bytes >= min_size(LEAST_SHARED_BYTES + nodes * MOST_BYTES_A_NODE, MOST_BYTES);
    bool is_enough = batch->count >= nodes * MOST_LANES &&
                     (self->shard_count == 1 || batch->bytes >= LEAST_SHARED_BYTES);
    if (!is_full && !is_enough)
        return 0;
    start_batch(self, batch_ring_submit(self->ring));
    return status_of(self, err);
}

int step_batches_drain(struct step_batches *self, struct error *err)
{
    if (self->is_direct)
        take_one_by_one(self, self->filling->shards);
    start_batch(self, self->is_direct ? 0 : batch_ring_drain(self->ring));
    return status_of(self, err);
}

void step_batches_free(struct step_batches *self)
{
    struct batch *end = self->slots + batch_ring_slots(self->ring);
    batch_ring_free(self->ring);
    for (struct batch *batch = self->slots; batch < end; batch++) {
        empty_batch(self, batch);
        for (size_t i = 0; i < self->shard_count; i++) {
            free(batch->shards[i].events);
            free(batch->shards[i].firsts);
            arena_free(&batch->shards[i].rows);
            arena_free(&batch->shards[i].results);
        }
        free(batch->order);
        free(batch->retired);
    }
    for (size_t i = 0; i < self->shard_count * self->work.parts; i++)
        self->work.free_workspace(self->workspaces + i * self->workspace_stride);
    free(self->workspaces);
    free(self->slots);
    free(self);
}
