/* What is known of a node now: its latest verdict, and its latest samples. */
#pragma once

#include "frame/sink.h"
#include "signal/signals.h"

enum { PRESENT_SAMPLES = 12 };

/* It takes rows of both kinds, in any order of the two. */
struct present {
    struct sink sink;
    struct row *verdict;                  /* NULL if none has come */
    struct row *samples[PRESENT_SAMPLES]; /* a ring */
    size_t sample_count;
    struct converter converter;
    struct signals signals; /* of the last seconds, once it is finished */
};

void present_init(struct present *present);
/* Returns NULL if no sample has come. */
const struct row *present_sample(const struct present *present);
void present_free(struct present *present);
