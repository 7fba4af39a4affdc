#include "verdict/alert/hooks.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/note.h"
#include "base/stop.h"
#include "text/number.h"

enum {
    NODE,
    VERDICT,
    PREVIOUS,
    FAULTS,
    SINCE,
    CULPRIT,
    EVIDENCE,
    SEVERITY,
    SCOPE,
    ACTION,
    JOB,
    ADVICE,
    TEXTS,
    ARGUMENTS = FAULTS
};
enum {
    MOST_RUNNING = 64,
    MOST_WAITING = 4096,
    MAX_VARIABLE_BYTES = 32 << 10,
    POLL_MICROSECONDS = 1000
};

/* A program that takes longer than this no longer holds up those of other nodes. */
static const double prompt_seconds = 1, hurried_seconds = 0.05;
static const double stopping_seconds = 1.5;

struct hook {
    struct hook *next;
    struct field *texts;
    struct assessment assessment, previous_assessment;
    pid_t pid; /* 0 while it waits */
    double started;
    bool is_killed;
};

static const char *text_of(const struct hook *hook, size_t which)
{
    return text_or(hook->texts[which].text, "");
}

/* The program gets these in its environment, as its arguments are fixed. Each is set even if it is
 * empty, and is cut well below the kernel's limit for one variable. */
static void export_evidence(const struct hook *hook)
{
    static const char *const names[] = {"VITALS_FAULTS",   "VITALS_SINCE",    "VITALS_CULPRIT",
                                        "VITALS_EVIDENCE", "VITALS_SEVERITY", "VITALS_SCOPE",
                                        "VITALS_ACTION",   "VITALS_JOB",      "VITALS_ADVICE"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = text_of(hook, FAULTS + i);
        char *value = mem_text(text, strnlen(text, MAX_VARIABLE_BYTES));
        if (setenv(names[i], value, 1) < 0)
            mem_exhausted();
        free(value);
    }
}

/* The program gets neither our input nor our output, because they carry the stream. It has a
 * process group of its own, so that its children can be killed with it. Returns 0, or the cause of
 * a failure. */
static int spawn(const struct text_list *command, struct hook *hook)
{
    const char **arguments = NEW(const char *, command->count + ARGUMENTS + 1);
    memcpy(arguments, command->items, command->count * sizeof *arguments);
    for (size_t i = 0; i < ARGUMENTS; i++)
        arguments[command->count + i] = text_of(hook, i);
    export_evidence(hook);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t pid;
    int cause =
        posix_spawnp(&pid, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    hook->pid = cause ? 0 : pid;
    hook->started = monotonic_seconds();
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(arguments);
    return cause;
}

/* `before` is the hook ahead of it, or NULL. */
static void remove_hook(struct hooks *hooks, struct hook *before, struct hook *hook)
{
    *(before ? &before->next : &hooks->first) = hook->next;
    hooks->last = hooks->last == hook ? before : hooks->last;
    hooks->count--;
    hooks->running -= hook->pid != 0;
    free(hook->texts);
    free(hook);
}

static bool has_ended(struct hooks *hooks, struct hook *hook, double now)
{
    int status = 0;
    pid_t found = waitpid(hook->pid, &status, WNOHANG);
    if (found == 0 && !hook->is_killed && now - hook->started > hooks->timeout) {
        kill(-hook->pid, SIGKILL);
        hook->is_killed = true;
        note_tally(&hooks->failures, "%s took over %g s for %s, and was killed",
                   hooks->command->items[0], hooks->timeout, text_of(hook, NODE));
    }
    if (found != 0 && !hook->is_killed && (found < 0 || status != 0))
        note_tally(&hooks->failures, "%s failed for %s", hooks->command->items[0],
                   text_of(hook, NODE));
    return found != 0;
}

static void collect(struct hooks *hooks, double now)
{
    size_t left = hooks->running;
    for (struct hook *before = NULL, *hook = hooks->first, *next; hook && left > 0; hook = next) {
        next = hook->next;
        left -= hook->pid != 0;
        if (hook->pid && has_ended(hooks, hook, now))
            remove_hook(hooks, before, hook);
        else
            before = hook;
    }
}

/* Returns the first that waits and whose node has none running, or NULL if it is not yet its turn.
 */
static struct hook *next_due(const struct hooks *hooks, double now)
{
    const char *busy[MOST_RUNNING];
    size_t count = 0;
    /* Once one has been slow, the next most likely is too. */
    double patience = hooks->running > 1 ? hurried_seconds : prompt_seconds;
    for (const struct hook *hook = hooks->first; hook && count < hooks->running;
         hook = hook->next) {
        if (hook->pid && now - hook->started < patience)
            return NULL;
        if (hook->pid)
            busy[count++] = text_of(hook, NODE);
    }
    for (struct hook *hook = hooks->first; hook && count < MOST_RUNNING; hook = hook->next) {
        size_t at = 0;
        while (at < count && !same_text(busy[at], text_of(hook, NODE)))
            at++;
        if (at == count)
            return hook;
    }
    return NULL;
}

int hooks_advance(struct hooks *hooks, struct error *err)
{
    double now = monotonic_seconds();
    collect(hooks, now);
    struct hook *hook = next_due(hooks, now);
    if (hook)
        hooks->starting(hooks->context, text_of(hook, NODE), text_of(hook, VERDICT),
                        hook->assessment);
    int cause = hook ? spawn(hooks->command, hook) : 0;
    if (hook && !cause) {
        hooks->running++;
        hooks->started(hooks->context);
    }
    /* A machine that is out of processes or memory is tried again. */
    if (cause == 0 || cause == EAGAIN || cause == ENOMEM)
        return 0;
    return fail(err, "cannot run %s: %s; give --run a program, and each argument with --arg",
                hooks->command->items[0], strerror(cause));
}

/* Waits while more than `most` are left, and for at most `patience` with none ending. */
static int drain(struct hooks *hooks, size_t most, double patience, struct error *err)
{
    double stalled_at = monotonic_seconds() + patience, stop_at = INFINITY;
    while (hooks->count > most && monotonic_seconds() < fmin(stalled_at, stop_at)) {
        size_t count = hooks->count;
        if (hooks_advance(hooks, err) < 0)
            return -1;
        if (hooks->count < count)
            stalled_at = monotonic_seconds() + patience;
        else
            usleep(POLL_MICROSECONDS);
        stop_at =
            stop_requested() ? fmin(stop_at, monotonic_seconds() + stopping_seconds) : INFINITY;
    }
    return 0;
}

/* Takes away the node's last change that waits, and returns the verdict before that one, with
 * its assessment. */
static char *supersede(struct hooks *hooks, const char *node, struct assessment *assessment)
{
    struct hook *found = NULL, *before_found = NULL;
    for (struct hook *before = NULL, *hook = hooks->first; hook; before = hook, hook = hook->next) {
        if (!hook->pid && same_text(text_of(hook, NODE), node)) {
            found = hook;
            before_found = before;
        }
    }
    char *previous = found ? mem_strdup(text_of(found, PREVIOUS)) : NULL;
    if (found) {
        *assessment = found->previous_assessment;
        note_tally(&hooks->failures, "%s is too slow; a change of %s is left out",
                   hooks->command->items[0], node);
        remove_hook(hooks, before_found, found);
    }
    return previous;
}

int hooks_add(struct hooks *hooks, const struct change *change, struct error *err)
{
    if (hooks->running <= 1 && drain(hooks, MOST_WAITING, prompt_seconds, err) < 0)
        return -1;
    struct assessment now = change->evidence.assessment, before = change->previous_assessment;
    char *previous = hooks->count > MOST_WAITING ? supersede(hooks, change->node, &before) : NULL;
    char since[NUMBER_TEXT_BYTES] = "";
    if (!isnan(change->evidence.since))
        format_number(change->evidence.since, since);
    const struct field texts[TEXTS] = {{change->node, NAN},
                                       {change->verdict, NAN},
                                       {text_or(previous, change->previous), NAN},
                                       {change->evidence.faults, NAN},
                                       {since, NAN},
                                       {change->evidence.culprit, NAN},
                                       {change->evidence.sentence, NAN},
                                       {severity_names[now.severity], NAN},
                                       {scope_names[now.scope], NAN},
                                       {action_names[now.action ? now.action : ACTION_NONE], NAN},
                                       {change->job, NAN},
                                       {change->evidence.advice, NAN}};
    if (!same_text(previous, change->verdict) || is_reassessed(before, now)) {
        struct hook *hook = NEW(struct hook, 1);
        hook->texts = fields_clone(texts, TEXTS);
        hook->assessment = now;
        hook->previous_assessment = before;
        *(hooks->last ? &hooks->last->next : &hooks->first) = hook;
        hooks->last = hook;
        hooks->count++;
    }
    free(previous);
    return 0;
}

int hooks_finish(struct hooks *hooks, struct error *err)
{
    return drain(hooks, 0, hooks->timeout + prompt_seconds, err);
}

void hooks_free(struct hooks *hooks)
{
    if (hooks->count > 0 && hooks->running > 0)
        note("%s did not get to the end of %zu change%s", hooks->command->items[0], hooks->count,
             plural(hooks->count));
    while (hooks->first) {
        if (hooks->first->pid)
            kill(-hooks->first->pid, SIGKILL);
        remove_hook(hooks, NULL, hooks->first);
    }
    note_total(hooks->failures, "runs of the program failed");
}
