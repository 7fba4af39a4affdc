#include "base/reload.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "base/mem.h"
#include "base/stop.h"

static atomic_bool requested;
static int wake_descriptor = -1;

void reload_init(void)
{
    wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void reload_request(void)
{
    requested = true;
    eventfd_write(wake_descriptor, 1);
}

bool reload_requested(void)
{
    return requested;
}

bool reload_take_request(void)
{
    return atomic_exchange(&requested, false);
}

void reload_await(int fd)
{
    struct pollfd watched[] = {
        {fd, POLLIN, 0}, {stop_descriptor(), POLLIN, 0}, {wake_descriptor, POLLIN, 0}};
    while (!requested && !watched[0].revents && !watched[1].revents) {
        poll(watched, COUNT_OF(watched), -1);
        if (watched[2].revents)
            eventfd_read(wake_descriptor, &(eventfd_t){0});
    }
}
