/* Runs the user's program for each change, in order, without waiting for it. */
#pragma once

#include "base/text_list.h"
#include "frame/evidence.h"

struct change {
    const char *node, *job, *verdict, *previous;
    struct evidence evidence;
    struct assessment previous_assessment;
};

/* Zeroed, but for the first five, at the start. */
struct hooks {
    const struct text_list *command; /* a program and its first arguments */
    double timeout;
    /* These are called just before and just after the program for a change starts. */
    void (*starting)(void *context, const char *node, const char *verdict,
                     struct assessment assessment);
    void (*started)(void *context);
    void *context;
    struct hook *first, *last; /* those that run are among the first */
    size_t count, running, failures;
};

/* These fail only if the program does not exist, or may not be run. */
MUST_CHECK int hooks_add(struct hooks *hooks, const struct change *change, struct error *err);
/* Collects the programs that have ended, kills those past their time, and starts the next. */
MUST_CHECK int hooks_advance(struct hooks *hooks, struct error *err);
/* Waits for all, but after a request to stop only briefly. */
MUST_CHECK int hooks_finish(struct hooks *hooks, struct error *err);
/* Kills those that still run. */
void hooks_free(struct hooks *hooks);
