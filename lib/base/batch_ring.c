#include "base/batch_ring.h"

#include <pthread.h>
#include <stdbool.h>

#include "base/mem.h"

/* So many batches even out the consumers' turns. */
enum { SLOTS = 4 };

struct consumer {
    size_t done; /* batches */
    bool is_busy;
};

struct batch_ring {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    batch_consumer *consume;
    void *context;
    struct consumer *consumers;
    size_t consumer_count, slots, submitted;
    pthread_t *helpers;
    unsigned helper_count, threads;
    bool is_closing;
};

struct batch_ring *batch_ring_new(unsigned threads, size_t consumers, batch_consumer *consume,
                                  void *context)
{
    struct batch_ring *ring = NEW(struct batch_ring, 1);
    *ring = (struct batch_ring){.lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER,
                                .consume = consume,
                                .context = context,
                                .consumers = NEW(struct consumer, consumers),
                                .consumer_count = consumers,
                                .slots = threads > 1 ? SLOTS : 1,
                                .threads = threads};
    return ring;
}

size_t batch_ring_slots(const struct batch_ring *ring)
{
    return ring->slots;
}

/* Returns the consumer that is furthest behind among those that can go on, or NULL. */
static struct consumer *next_consumer(const struct batch_ring *ring)
{
    struct consumer *best = NULL, *last = &ring->consumers[ring->consumer_count - 1];
    size_t done_by_all = ring->submitted;
    for (struct consumer *own = ring->consumers; own <= last; own++) {
        if (!own->is_busy && own->done < (own == last ? done_by_all : ring->submitted) &&
            (!best || own->done < best->done))
            best = own;
        done_by_all = min_size(done_by_all, own->done);
    }
    return best;
}

/* The lock is held before and after. */
static void work_or_wait(struct batch_ring *ring)
{
    struct consumer *own = next_consumer(ring);
    if (!own) {
        pthread_cond_wait(&ring->changed, &ring->lock);
        return;
    }
    size_t slot = own->done % ring->slots;
    own->is_busy = true;
    pthread_mutex_unlock(&ring->lock);
    ring->consume(ring->context, (size_t)(own - ring->consumers), slot);
    pthread_mutex_lock(&ring->lock);
    *own = (struct consumer){own->done + 1, false};
    pthread_cond_broadcast(&ring->changed);
}

static void *help(void *argument)
{
    struct batch_ring *ring = argument;
    pthread_mutex_lock(&ring->lock);
    while (!ring->is_closing)
        work_or_wait(ring);
    pthread_mutex_unlock(&ring->lock);
    return NULL;
}

static size_t hand_over(struct batch_ring *ring, size_t most_left)
{
    pthread_mutex_lock(&ring->lock);
    ring->submitted++;
    pthread_cond_broadcast(&ring->changed);
    while (ring->submitted - ring->consumers[ring->consumer_count - 1].done > most_left)
        work_or_wait(ring);
    pthread_mutex_unlock(&ring->lock);
    return ring->submitted % ring->slots;
}

/* If the system refuses a thread, the others do its share. */
size_t batch_ring_submit(struct batch_ring *ring)
{
    if (!ring->helpers) {
        ring->helpers = NEW(pthread_t, ring->threads);
        while (ring->helper_count + 1 < ring->threads &&
               pthread_create(&ring->helpers[ring->helper_count], NULL, help, ring) == 0)
            ring->helper_count++;
    }
    return hand_over(ring, ring->slots - 1);
}

size_t batch_ring_drain(struct batch_ring *ring)
{
    return hand_over(ring, 0);
}

void batch_ring_free(struct batch_ring *ring)
{
    pthread_mutex_lock(&ring->lock);
    ring->is_closing = true;
    pthread_cond_broadcast(&ring->changed);
    pthread_mutex_unlock(&ring->lock);
    for (unsigned i = 0; i < ring->helper_count; i++)
        pthread_join(ring->helpers[i], NULL);
    free(ring->helpers);
    free(ring->consumers);
    free(ring);
}
