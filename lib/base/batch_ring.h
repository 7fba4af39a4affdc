/* A ring of batches, which the caller fills and several consumers take. Each consumer takes every
 * batch, in order and one at a time, but on any thread. The last takes a batch only after all the
 * others have. */
#pragma once

#include <stddef.h>

struct batch_ring;

/* `slot` is below batch_ring_slots. */
typedef void batch_consumer(void *context, size_t consumer, size_t slot);

/* The caller counts as one of the threads. The others start with the first full batch. */
struct batch_ring *batch_ring_new(unsigned threads, size_t consumers, batch_consumer *consume,
                                  void *context);
size_t batch_ring_slots(const struct batch_ring *ring);
/* Both hand over the batch that was being filled, which at first is in slot 0, and return the slot
 * to fill next. The first returns once that slot is free, and the second once all are. */
size_t batch_ring_submit(struct batch_ring *ring);
size_t batch_ring_drain(struct batch_ring *ring);
/* Batches that no consumer has begun are dropped. */
void batch_ring_free(struct batch_ring *ring);
