#include "tree/screen.h"

#include <string.h>

#include "base/mem.h"

struct screen screen_new(enum criterion criterion, const double *weights, size_t class_count,
                         size_t least_leaf)
{
    struct screen screen = {criterion, NULL, (int32_t)least_leaf,
                            mem_aligned(class_count, sizeof *screen.counts)};
    memset(screen.counts, 0, class_count * sizeof *screen.counts);
    for (size_t i = 0; i < class_count; i++)
        if (weights[i] != 1)
            screen.weights = weights;
    return screen;
}

void screen_free(struct screen *screen)
{
    free(screen->counts);
}
