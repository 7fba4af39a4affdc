#include "collector/collector.h"

#include "base/arith.h"

#define COLLECTOR(name) extern const struct collector name##_collector;
#include <collectors.inc>
#undef COLLECTOR

#define COLLECTOR(name) &name##_collector,
static const struct collector *collectors[] = {
#include <collectors.inc>
};

/* A rank of 0 wraps round to the last. Equals stay in the order of their folders. */
__attribute__((constructor)) static void sort_by_rank(void)
{
    for (size_t i = 1; i < COUNT_OF(collectors); i++) {
        const struct collector *moved = collectors[i];
        size_t at = i;
        for (; at > 0 && collectors[at - 1]->rank - 1 > moved->rank - 1; at--)
            collectors[at] = collectors[at - 1];
        collectors[at] = moved;
    }
}

const struct collector *collector_at(size_t place)
{
    return place < COUNT_OF(collectors) ? collectors[place] : NULL;
}
