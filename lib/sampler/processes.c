#include "sampler/processes.h"

#include <dirent.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "sampler/job_processes.h"
#include "sampler/process_reader.h"

/* Asking for the clock of each new pid is cheaper than listing /proc, up to about this many. */
enum { MAX_PROBES = 2000, LISTING_PERIOD = 30 };

void process_table_init(struct process_table *table, const char *proc, const char *sys,
                        const struct job_cgroups *jobs)
{
    *table = (struct process_table){.now = NAN,
                                    .previous = NAN,
                                    .files = {.proc = proc, .sys = sys},
                                    .jobs = jobs,
                                    .watchdog = watchdog_new(),
                                    .page_bytes = (double)sysconf(_SC_PAGESIZE)};
    char path[PATH_MAX], link[32] = "";
    if (readlink(format_path(path, "%s/self", proc), link, sizeof link - 1) > 0)
        table->self = (pid_t)leading_count(link);
    struct statfs system;
    struct stat files;
    bool is_procfs = statfs(proc, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    /* Clocks go by the pids of our own namespace, which those of a host's /proc are not. */
    table->has_clocks = is_procfs && table->self == getpid() && !isnan(process_clock(table->self));
    table->fd_size_is_count =
        is_procfs && stat(format_path(path, "%s/self/fd", proc), &files) == 0 && files.st_size > 0;
}

void process_free(struct process *process)
{
    free(process->owner);
    free(process->io_file);
    free(process->stuck.wait);
}

void process_table_free(struct process_table *table)
{
    watchdog_free(table->watchdog);
    for (size_t i = 0; i < table->count; i++)
        process_free(&table->items[i]);
    free(table->items);
    buf_free(&table->files.text);
    buf_free(&table->cgroup.owner);
    buf_free(&table->cgroup.io_file);
}

/* Returns the place of the first process whose pid is not below `pid`. */
static size_t place_of(const struct process_table *table, pid_t pid)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (table->items[middle].pid < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct process *process_find(const struct process_table *table, pid_t pid)
{
    size_t place = place_of(table, pid);
    return place < table->count && table->items[place].pid == pid ? &table->items[place] : NULL;
}

static void add_pid(struct process_table *table, pid_t pid)
{
    size_t place = place_of(table, pid);
    if (place < table->count && table->items[place].pid == pid)
        return;
    RESERVE(table->items, table->capacity, table->count + 1);
    memmove(table->items + place + 1, table->items + place,
            (table->count++ - place) * sizeof *table->items);
    table->items[place] = (struct process){.pid = pid};
}

uint64_t read_newest_pid(struct kernel_files *files)
{
    const char *text = read_proc_file(files, "loadavg");
    return leading_count(text ? strrchr(text, ' ') : NULL);
}

static void list_pids(struct process_table *table)
{
    DIR *directory = opendir(table->files.proc);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (leading_count(entry->d_name) <= INT_MAX)
            add_pid(table, (pid_t)leading_count(entry->d_name));
    closedir(directory);
    table->listing_due = table->now + LISTING_PERIOD;
}

/* Pids are given out in order. Each is probed in two scans, as a fork takes its pid some time
 * before the process appears. */
static void find_new_processes(struct process_table *table)
{
    uint64_t newest = read_newest_pid(&table->files), from = table->newest_pids[1];
    if (!table->has_clocks || table->now >= table->listing_due || newest > INT_MAX ||
        newest < from || newest - from > MAX_PROBES)
        list_pids(table);
    else
        for (uint64_t pid = from + 1; pid <= newest; pid++)
            if (!isnan(process_clock((pid_t)pid)))
                add_pid(table, (pid_t)pid);
    table->newest_pids[1] = table->newest_pids[0];
    table->newest_pids[0] = newest;
}

/* When a process is reaped, the kernel adds its totals to its parent's. This notes how much of them
 * has been counted already. */
static void credit_ancestor(struct process_table *table, const struct process *ended)
{
    struct process *ancestor = process_find(table, ended->stat.parent);
    for (size_t steps = 0; ancestor && ancestor->is_gone && steps < table->count; steps++)
        ancestor = process_find(table, ancestor->stat.parent);
    if (!ancestor)
        return;
    double *seen = ancestor->seen_in_children;
    if (ancestor->last_child_end < table->previous)
        memset(seen, 0, sizeof ancestor->seen_in_children);
    ancestor->last_child_end = table->now;
    seen[USAGE_CHILD_CPU] += ended->totals[USAGE_CPU];
    seen[USAGE_CHILD_SYSTEM] += ended->totals[USAGE_SYSTEM];
    seen[USAGE_CHILD_FAULTS] += ended->stat.faults;
    for (enum usage usage = USAGE_CHILD_CPU; usage < USAGES; usage++)
        seen[usage] += fmax(ended->totals[usage], 0);
}

/* A credit lapses after the next scan, as a parent that ignores SIGCHLD never gets the totals. */
static void deduct_seen(const struct process_table *table, struct process *process)
{
    if (!process->was_read || process->last_child_end < table->previous)
        return;
    for (enum usage usage = USAGE_CHILD_CPU; usage < USAGES; usage++) {
        double seen = fmin(process->used[usage], process->seen_in_children[usage]);
        process->used[usage] -= seen;
        process->seen_in_children[usage] -= seen;
    }
}

static void remove_ended(struct process_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->items[i].is_gone && table->items[i].is_known)
            credit_ancestor(table, &table->items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (table->items[i].is_gone)
            process_free(&table->items[i]);
        else if (kept++ != i)
            table->items[kept - 1] = table->items[i];
    }
    table->count = kept;
}

static void count_tasks(struct process_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        table->items[i].levels[LEVEL_TASKS] = fmax(table->items[i].stat.threads - 1, 0);
    struct process *parent = NULL;
    for (size_t i = 0; i < table->count; i++) {
        struct process *process = &table->items[i];
        if (!parent || parent->pid != process->stat.parent)
            parent = process_find(table, process->stat.parent);
        bool is_orphan = !parent || (parent->pid == 1 && !process->stat.is_zombie);
        (is_orphan ? process : parent)->levels[LEVEL_TASKS]++;
    }
}

void process_table_scan(struct process_table *table, double now, bool count_switches)
{
    table->previous = table->now;
    table->now = now;
    table->counts_switches = count_switches;
    find_new_processes(table);
    for (size_t i = 0; i < table->count; i++)
        table->items[i].was_read = table->items[i].is_new = false;
    watchdog_for_each(table->watchdog, table->count, refresh_process, table);
    remove_ended(table);
    for (size_t i = 0; i < table->count; i++)
        deduct_seen(table, &table->items[i]);
    count_tasks(table);
    find_leftovers(table);
}
