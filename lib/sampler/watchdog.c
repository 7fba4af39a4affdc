#include "sampler/watchdog.h"

#include <errno.h>
#include <pwd.h>
#include <setjmp.h>

#include "base/clock.h"
#include "base/helper_thread.h"
#include "sampler/kernel_files.h"

enum { STACK_BYTES = 256 << 10 };
static const double timeout_seconds = 0.2;

struct watched_thread {
    struct watchdog *watchdog;
    pthread_t id;
    double call_start; /* NaN between calls */
    char path[PATH_MAX];
    struct buf text;
    jmp_buf exit;
};

/* The current thread holds the lock at all times but in a watched call or between loops. So the
 * caller can replace it only in a call, and it touches nothing of the caller's afterwards. */
struct watchdog {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct watched_thread *current, *stuck[MAX_STUCK_THREADS];
    size_t stuck_count;
    bool is_closing; /* no more loops will come */
    bool is_orphan;  /* the last stuck thread frees the watchdog */
    void (*visit)(void *context, size_t item, struct watched_thread *thread);
    void *context;
    size_t next, count;
};

struct watchdog *watchdog_new(void)
{
    struct watchdog *watchdog = NEW(struct watchdog, 1);
    condition_init(&watchdog->changed);
    pthread_mutex_init(&watchdog->lock, NULL);
    return watchdog;
}

static void unlock_and_free_if_unused(struct watchdog *watchdog)
{
    bool is_unused = watchdog->is_orphan && watchdog->stuck_count == 0;
    pthread_mutex_unlock(&watchdog->lock);
    if (!is_unused)
        return;
    pthread_cond_destroy(&watchdog->changed);
    pthread_mutex_destroy(&watchdog->lock);
    free(watchdog);
}

static void serve_loops(struct watched_thread *thread)
{
    struct watchdog *watchdog = thread->watchdog;
    while (!watchdog->is_closing) {
        for (; watchdog->next < watchdog->count; watchdog->next++)
            watchdog->visit(watchdog->context, watchdog->next, thread);
        pthread_cond_signal(&watchdog->changed);
        pthread_cond_wait(&watchdog->changed, &watchdog->lock);
    }
}

static void retire(struct watched_thread *thread)
{
    struct watchdog *watchdog = thread->watchdog;
    for (size_t i = 0; i < watchdog->stuck_count; i++)
        if (watchdog->stuck[i] == thread)
            watchdog->stuck[i] = watchdog->stuck[--watchdog->stuck_count];
    buf_free(&thread->text);
    free(thread);
    unlock_and_free_if_unused(watchdog);
}

static void *thread_main(void *argument)
{
    struct watched_thread *thread = argument;
    helper_thread_close_output();
    pthread_mutex_lock(&thread->watchdog->lock);
    if (setjmp(thread->exit) == 0)
        serve_loops(thread);
    retire(thread);
    return NULL;
}

static bool start_thread(struct watchdog *watchdog)
{
    if (watchdog->stuck_count == MAX_STUCK_THREADS)
        return false;
    struct watched_thread *thread = NEW(struct watched_thread, 1);
    thread->watchdog = watchdog;
    thread->call_start = NAN;
    if (helper_thread_start(&thread->id, STACK_BYTES, thread_main, thread))
        watchdog->current = thread;
    else
        free(thread);
    return watchdog->current != NULL;
}

void watchdog_for_each(struct watchdog *watchdog, size_t count,
                       void (*visit)(void *context, size_t item, struct watched_thread *thread),
                       void *context)
{
    if (count == 0)
        return;
    pthread_mutex_lock(&watchdog->lock);
    watchdog->visit = visit;
    watchdog->context = context;
    watchdog->next = 0;
    watchdog->count = count;
    pthread_cond_signal(&watchdog->changed);
    while (watchdog->next < count && (watchdog->current || start_thread(watchdog))) {
        double now = monotonic_seconds();
        double deadline = fmin(watchdog->current->call_start, now) + timeout_seconds;
        if (now < deadline) {
            condition_wait_until(&watchdog->changed, &watchdog->lock, deadline);
            continue;
        }
        pthread_detach(watchdog->current->id);
        watchdog->stuck[watchdog->stuck_count++] = watchdog->current;
        watchdog->current = NULL;
        watchdog->next++;
    }
    pthread_mutex_unlock(&watchdog->lock);
}

void watchdog_free(struct watchdog *watchdog)
{
    pthread_mutex_lock(&watchdog->lock);
    watchdog->is_closing = true;
    if (watchdog->current) {
        pthread_t id = watchdog->current->id;
        pthread_cond_signal(&watchdog->changed);
        pthread_mutex_unlock(&watchdog->lock);
        pthread_join(id, NULL);
        pthread_mutex_lock(&watchdog->lock);
    }
    watchdog->is_orphan = true;
    unlock_and_free_if_unused(watchdog);
}

static bool has_stuck_call(const struct watchdog *watchdog, const char *path)
{
    for (size_t i = 0; i < watchdog->stuck_count; i++)
        if (strcmp(watchdog->stuck[i]->path, path) == 0)
            return true;
    return false;
}

bool watchdog_is_stuck(struct watchdog *watchdog, const char *path)
{
    pthread_mutex_lock(&watchdog->lock);
    bool is_stuck = has_stuck_call(watchdog, path);
    pthread_mutex_unlock(&watchdog->lock);
    return is_stuck;
}

static bool begin_call(struct watched_thread *thread, const char *path)
{
    struct watchdog *watchdog = thread->watchdog;
    if (has_stuck_call(watchdog, path)) {
        errno = EBUSY;
        return false;
    }
    format_path(thread->path, "%s", path);
    thread->call_start = monotonic_seconds();
    pthread_mutex_unlock(&watchdog->lock);
    return true;
}

static void end_call(struct watched_thread *thread)
{
    int cause = errno;
    pthread_mutex_lock(&thread->watchdog->lock);
    if (thread->watchdog->current != thread)
        longjmp(thread->exit, 1);
    thread->call_start = NAN;
    errno = cause;
}

char *watched_read(struct watched_thread *thread, const char *path)
{
    if (!begin_call(thread, path))
        return NULL;
    char *text = read_text_file(&thread->text, thread->path);
    end_call(thread);
    return text;
}

size_t watched_length(const struct watched_thread *thread)
{
    return thread->text.length;
}

bool watched_statvfs(struct watched_thread *thread, const char *path, struct statvfs *result)
{
    if (!begin_call(thread, path))
        return false;
    struct statvfs own;
    bool succeeded = statvfs(thread->path, &own) == 0;
    end_call(thread);
    if (succeeded)
        *result = own;
    return succeeded;
}

const char *watched_user_name(struct watched_thread *thread, uid_t user)
{
    enum { ENTRY_BYTES = 16 << 10 };
    struct passwd entry, *found = NULL;
    thread->text.length = 0;
    char *room = buf_room(&thread->text, ENTRY_BYTES);
    if (!begin_call(thread, "passwd"))
        return NULL;
    getpwuid_r(user, &entry, room, ENTRY_BYTES, &found);
    end_call(thread);
    return found ? found->pw_name : NULL;
}
