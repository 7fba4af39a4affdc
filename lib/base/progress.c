#include "base/progress.h"

static void (*progress_listener)(const char *what, uint64_t done, uint64_t total);

void progress_set_listener(void (*listener)(const char *what, uint64_t done, uint64_t total))
{
    progress_listener = listener;
}

void progress(const char *what, uint64_t done, uint64_t total)
{
    if (progress_listener && total > 0)
        progress_listener(what, done, total);
}
