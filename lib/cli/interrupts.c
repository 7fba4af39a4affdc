#include "cli/interrupts.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/reload.h"
#include "base/stop.h"
#include "io/atomic_file.h"

enum { GRACE_SECONDS = 3 }; /* in case the output is blocked */

static volatile sig_atomic_t received, is_graceful;

static void die(int number)
{
    atomic_file_abandon();
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number)
{
    int saved = errno;
    if (received || !is_graceful || number == SIGHUP) {
        die(number == SIGALRM ? received : number);
    } else {
        received = number;
        stop_request();
        signal(SIGALRM, on_signal);
        alarm(GRACE_SECONDS);
    }
    errno = saved;
}

/* A large file is read through a mapping, which faults if the file shrinks or its disk fails. */
static void on_bus_error(int number)
{
    static const char message[] = "vitals: an input file was cut or lost while it was read\n";
    (void)number;
    atomic_file_abandon();
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

static pid_t pid_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (pid_t)strtol(text, NULL, 10) : -1;
}

/* A zombie still takes signals, but has no program any more. */
static bool has_ended(pid_t pid)
{
    char path[32], target;
    snprintf(path, sizeof path, "/proc/%d/exe", (int)pid);
    return readlink(path, &target, 1) < 0 && errno == ENOENT;
}

/* A script that is killed outright cannot end its own stages, and one that was just starting has
 * lost its parent by now. The group tells it from what only inherited the variables, as a batch
 * job does. */
static void end_with_script(void)
{
    pid_t script = pid_in("VITALS_SCRIPT_PID");
    if (script == getppid())
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (script > 0 && pid_in("VITALS_SCRIPT_GROUP") == getpgrp() && !received && has_ended(script))
        raise(SIGTERM);
}

void interrupts_init(bool graceful)
{
    stop_init();
    is_graceful = graceful;
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, with a message */
    signal(SIGBUS, on_bus_error);
    signal(SIGTERM, on_signal);
    signal(SIGINT, on_signal);
    if (signal(SIGHUP, on_signal) == SIG_IGN)
        signal(SIGHUP, SIG_IGN);
    end_with_script();
}

static void on_hangup(int number)
{
    (void)number;
    int saved = errno;
    reload_request();
    errno = saved;
}

void interrupts_reload_on_hangup(void)
{
    reload_init();
    signal(SIGHUP, on_hangup);
}

void interrupts_reraise(void)
{
    if (received)
        die(received);
}
