#include "base/stop.h"

#include <stdatomic.h>
#include <sys/eventfd.h>
#include <time.h>

static atomic_bool requested;
static int wake_descriptor = -1;

void stop_init(void)
{
    wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void stop_request(void)
{
    requested = true;
    eventfd_write(wake_descriptor, 1);
}

bool stop_requested(void)
{
    return requested;
}

int stop_descriptor(void)
{
    return wake_descriptor;
}

double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
