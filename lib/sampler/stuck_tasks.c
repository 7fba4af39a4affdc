#include "sampler/stuck_tasks.h"

#include <sys/syscall.h>

#include "sampler/mountinfo.h"
#include "sampler/process_reader.h"
#include "text/escape.h"

/* Only the first thread's state is in the process's own files, so the others cost more. */
enum { THREAD_SEARCH_PERIOD = 10 };
/* An ordinary wait is over by then. */
static const double least_seconds = 0.7;

static char *read_task_file(const struct process_table *table, const struct process *process,
                            const char *name, struct watched_thread *thread)
{
    char path[PATH_MAX];
    if (process->stuck.id != process->pid)
        name = format_path(path, "task/%d/%s", process->stuck.id, name);
    return read_process_file(table, process, name, thread);
}

/* Returns a number that changes whenever the task wakes, or NaN if it is not in state D. */
static double mark_of(const struct process_table *table, const struct process *process,
                      struct watched_thread *thread)
{
    if (process->stuck.id == process->pid && process->stat.state != 'D')
        return NAN;
    if (process->stat.threads <= 1)
        return process->totals[USAGE_CPU];
    const char *status = read_task_file(table, process, "status", thread);
    return status && strstr(status, "\nState:\tD")
               ? count_as_number(count_after(status, "\nvoluntary_ctxt_switches:"))
               : NAN;
}

static void search(const struct process_table *table, struct process *process,
                   struct watched_thread *thread)
{
    struct stuck_task *task = &process->stuck;
    uint64_t ids[MAX_THREADS_READ] = {(uint64_t)process->pid};
    size_t count = 1;
    if (process->stat.state != 'D' && task->needs_search && table->now >= task->search_due) {
        count = list_threads(table, process, ids);
        task->needs_search = false;
        task->search_due = table->now + THREAD_SEARCH_PERIOD;
    }
    for (size_t i = 0; i < count; i++) {
        task->id = (pid_t)ids[i];
        task->since = table->now;
        if (!isnan(task->mark = mark_of(table, process, thread)))
            return;
    }
    task->id = 0;
}

/* A job that Slurm has suspended through version 1's freezer shows the state D too. */
static bool is_frozen(const struct process_table *table, const struct process *process,
                      struct watched_thread *thread)
{
    char path[PATH_MAX];
    const char *text = read_process_file(table, process, "cgroup", thread);
    if (!text || !(text = strstr(text, ":freezer:")))
        return false;
    text += strlen(":freezer:");
    format_path(path, "%s/fs/cgroup/freezer%.*s/freezer.state", table->files.sys,
                (int)strcspn(text, "\n"), text);
    return same_text(watched_read(thread, path), "FROZEN\n");
}

/* Returns the mount of the file that the task's system call is about, or NULL. None of these files
 * touches that mount. */
static const char *mount_of_call(const struct process_table *table, const struct process *process,
                                 struct watched_thread *thread)
{
    static const uint64_t on_files[] = {SYS_read,   SYS_write,     SYS_pread64,   SYS_pwrite64,
                                        SYS_readv,  SYS_writev,    SYS_fsync,     SYS_fdatasync,
                                        SYS_syncfs, SYS_ftruncate, SYS_fallocate, SYS_getdents64,
                                        SYS_fstat};
    const char *call = read_task_file(table, process, "syscall", thread);
    size_t known = 0;
    while (known < COUNT_OF(on_files) && on_files[known] != leading_count(call))
        known++;
    if (known == COUNT_OF(on_files))
        return NULL;
    char name[PATH_MAX];
    format_path(name, "fdinfo/%llu", strtoull(strchrnul(call, ' '), NULL, 16));
    uint64_t id = count_after(read_process_file(table, process, name, thread), "mnt_id:");
    return id == MISSING_COUNT
               ? NULL
               : find_mount(read_process_file(table, process, "mountinfo", thread), id);
}

static void describe(const struct process_table *table, struct process *process,
                     struct watched_thread *thread)
{
    char function[PATH_MAX];
    format_path(function, "%s", text_or(read_task_file(table, process, "wchan", thread), "0"));
    *strchrnul(function, '\n') = '\0';
    if (strstr(function, "refrigerator") || is_frozen(table, process, thread)) {
        process->stuck.since = INFINITY;
        return;
    }
    const char *mount = mount_of_call(table, process, thread);
    struct buf wait = {0};
    buf_add_text(&wait, *function && *function != '0' ? function : "the kernel");
    buf_add_text(&wait, mount ? " on " : "");
    add_as_utf8(&wait, mount, strlen(text_or(mount, "")));
    process->stuck.wait = buf_text(&wait);
}

/* Some drivers' threads idle in that state, so the kernel's own are left out. */
void follow_stuck_task(const struct process_table *table, struct process *process, bool has_run,
                       struct watched_thread *thread)
{
    struct stuck_task *task = &process->stuck;
    if (process->stat.is_kernel_thread)
        return;
    task->needs_search |= has_run && process->stat.threads > 1;
    if (task->id && has_run && mark_of(table, process, thread) != task->mark) {
        replace_text(&task->wait, NULL);
        task->id = 0;
    }
    if (!task->id && (has_run || task->needs_search))
        search(table, process, thread);
    else if (task->id && !task->wait && table->now - task->since >= least_seconds)
        describe(table, process, thread);
}
