#include "sampler/job_processes.h"

#include <sys/stat.h>

#include "format/slurm_cgroup.h"
#include "frame/leaders.h"
#include "sampler/process_reader.h"
#include "text/number.h"

/* A process is often moved to its cgroup just after its start. */
enum { CGROUP_PERIOD = 10, YOUNG_SECONDS = 3, MOST_ANCESTORS = 64 };

static bool is_slurm_daemon(const struct process *process)
{
    return is_stepd(process->stat.command) || strcmp(process->stat.command, "slurmd") == 0;
}

static uint64_t variable_in(const char *environment, size_t length, const char *start)
{
    for (const char *at = environment; at < environment + length; at += strlen(at) + 1)
        if (strncmp(at, start, strlen(start)) == 0)
            return leading_count(at + strlen(start));
    return MISSING_COUNT;
}

/* A site may track its jobs with no cgroups, and a process may leave them. Only a task has the
 * second variable: not a prolog, and not the shell of salloc. Reading this takes the process's mmap
 * lock, which one in state D may hold for ever. */
static void read_environment(struct process_table *table, struct process *process,
                             struct watched_thread *thread)
{
    if (!table->has_slurm || process->job || process->has_read_environment ||
        process->stat.state == 'D')
        return;
    process->has_read_environment = true;
    const char *text = read_process_file(table, process, "environ", thread);
    size_t length = text ? watched_length(thread) : 0;
    uint64_t job = variable_in(text, length, "SLURM_JOB_ID=");
    if (job != MISSING_COUNT && variable_in(text, length, "SLURM_TASK_PID=") != MISSING_COUNT)
        process->job = job;
}

static void set_owner(struct process *process, const char *owner, const char *io_file)
{
    if (same_text(text_or(process->owner, ""), owner))
        return;
    replace_text(&process->owner, owner);
    replace_text(&process->io_file, io_file);
    process->has_new_name = true;
}

/* The folder stays the user's even where the process has made its files root's. */
static void read_user(const struct process_table *table, struct process *process)
{
    char path[PATH_MAX];
    struct stat status;
    if (stat(format_path(path, "%s/%d", table->files.proc, process->pid), &status) < 0)
        return;
    process->has_new_name |= process->user != status.st_uid;
    process->user = status.st_uid;
}

void read_owner(struct process_table *table, struct process *process, struct watched_thread *thread)
{
    if (table->now < process->cgroup_due || process->stat.is_kernel_thread)
        return;
    bool is_young = table->now - process->stat.start < YOUNG_SECONDS;
    process->cgroup_due = table->now + (is_young ? 0 : CGROUP_PERIOD);
    read_user(table, process);
    if (is_stepd(process->stat.command) && !process->job) {
        uint64_t job =
            count_after(read_process_file(table, process, "cmdline", thread), STEPD_TITLE);
        process->job = job == MISSING_COUNT ? 0 : job;
    }
    struct pid_cgroup *cgroup = &table->cgroup;
    char *text = read_process_file(table, process, "cgroup", thread);
    if (!text && process->owner)
        return;
    parse_pid_cgroup(text, cgroup);
    const char *id = job_of_owner(buf_text(&cgroup->owner));
    process->is_in_job_cgroup = id != NULL;
    if (id)
        process->job = is_digit(*id) ? leading_count(id) : job_in_folder(table->jobs, id);
    else if (!is_slurm_daemon(process))
        read_environment(table, process, thread);
    /* A job's number and its stepd's title may come a little after the process. */
    if (!process->job && (id || is_stepd(process->stat.command)))
        process->cgroup_due = process->visit_due = table->now;
    char job[PATH_MAX];
    if (process->job)
        set_owner(process, format_path(job, JOB_PREFIX "%llu", (unsigned long long)process->job),
                  id ? buf_text(&cgroup->io_file) : "");
    else
        set_owner(process, buf_text(&cgroup->owner), buf_text(&cgroup->io_file));
}

static bool descends_from_slurm(const struct process_table *table, const struct process *process)
{
    for (size_t i = 0; process && i < MOST_ANCESTORS;
         i++, process = process_find(table, process->stat.parent))
        if (is_slurm_daemon(process))
            return true;
    return false;
}

/* A job runs while it has a stepd. Where Slurm's daemons cannot be seen, it runs while its cgroup
 * has a process. */
void find_leftovers(struct process_table *table)
{
    bool had_slurm = table->has_slurm;
    struct process *end = table->items + table->count;
    for (const struct process *process = table->items; process < end && !table->has_slurm;
         process++)
        table->has_slurm = is_slurm_daemon(process);
    struct names running = {0};
    for (struct process *process = table->items; process < end; process++) {
        if (table->has_slurm && !had_slurm)
            process->cgroup_due = process->visit_due = table->now;
        if (process->job && !process->stat.is_zombie &&
            (table->has_slurm ? is_stepd(process->stat.command) : process->is_in_job_cgroup))
            names_add(&running, text_or(process->owner, ""));
    }
    for (struct process *process = table->items; process < end; process++)
        process->is_leftover = process->job && !process->stat.is_zombie &&
                               names_find(&running, text_or(process->owner, "")) == NOT_FOUND &&
                               !descends_from_slurm(table, process);
    names_free(&running);
}
