/* Runs a stage on a thread of its own, a batch of rows at a time. Rows wait for their batch, so it
 * is for input that ends. */
#pragma once

#include "frame/sink.h"

/* Returns the stage that writes to `next`. */
typedef struct sink *stage_maker(const void *options, struct sink *next);

/* Only the stage's rows run on the other thread: its headers, its end and all calls of `next` stay
 * on the caller's. `next` gets the same rows at the same calls whether or not `has_thread`. */
struct sink *stage_thread_new(stage_maker *make, const void *options, struct sink *next,
                              bool has_thread);
