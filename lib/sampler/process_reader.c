#include "sampler/process_reader.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <time.h>

#include "sampler/job_processes.h"
#include "sampler/stuck_tasks.h"
#include "text/number.h"

/* A sleeping process can still be swapped out, adopted or moved to another cgroup. */
enum { IDLE_PERIOD = 60, FILE_LISTING_PERIOD = 3 };
static const double least_switching_cores = 0.02;

/* This is the id that clock_getcpuclockid gives, without its system call to check the pid. */
double process_clock(pid_t pid)
{
    struct timespec time;
    if (clock_gettime((clockid_t)(~(unsigned)pid << 3 | 2), &time) != 0)
        return NAN;
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

char *read_process_file(const struct process_table *table, const struct process *process,
                        const char *name, struct watched_thread *thread)
{
    char path[PATH_MAX];
    return watched_read(thread,
                        format_path(path, "%s/%d/%s", table->files.proc, process->pid, name));
}

/* Returns the number of numbered entries in a process's directory, and gives the first `most`. */
static size_t list_numbers(const char *path, uint64_t *numbers, size_t most)
{
    size_t count = 0;
    DIR *directory = opendir(path);
    if (!directory)
        return 0;
    for (const struct dirent *entry; (entry = readdir(directory)) && (!numbers || count < most);) {
        if (!is_digit(*entry->d_name))
            continue;
        if (numbers)
            numbers[count] = leading_count(entry->d_name);
        count++;
    }
    closedir(directory);
    return count;
}

size_t list_threads(const struct process_table *table, const struct process *process,
                    uint64_t ids[MAX_THREADS_READ])
{
    char path[PATH_MAX];
    return list_numbers(format_path(path, "%s/%d/task", table->files.proc, process->pid), ids,
                        MAX_THREADS_READ);
}

static void advance(struct process *process, enum usage usage, double total)
{
    if (isnan(total))
        return;
    process->used[usage] = fmax(total - process->totals[usage], 0);
    process->totals[usage] = total;
}

/* Starts the record of a process, which may have the pid of an earlier one. All that a new process
 * has used falls into this interval; of an older one, the first reading is only a baseline. */
static void begin(const struct process_table *table, struct process *process,
                  const struct pid_stat *stat)
{
    process_free(process);
    double interval = table->now - table->previous;
    *process = (struct process){.pid = process->pid,
                                .is_known = true,
                                .has_new_name = true,
                                .is_new = stat->start >= table->previous - fmax(interval, 1)};
    for (size_t i = 0; i < USAGES; i++)
        process->totals[i] = process->is_new ? 0 : NAN;
}

static void read_io(const struct process_table *table, struct process *process,
                    struct watched_thread *thread)
{
    const char *text = read_process_file(table, process, "io", thread);
    process->hides_io = !text;
    double written = count_as_number(count_after(text, "\nwrite_bytes:"));
    advance(process, USAGE_STORAGE, count_as_number(count_after(text, "\nread_bytes:")) + written);
    advance(process, USAGE_STORAGE_WRITES, written);
    advance(process, USAGE_ALL_WRITES, count_as_number(count_after(text, "wchar:")));
}

/* Since Linux 6.2 the directory's size is the count. A listing costs far more, so it is rarer. */
static void count_files(const struct process_table *table, struct process *process)
{
    char path[PATH_MAX];
    struct stat status;
    format_path(path, "%s/%d/fd", table->files.proc, process->pid);
    if (table->fd_size_is_count) {
        process->levels[LEVEL_FILES] = stat(path, &status) == 0 ? (double)status.st_size : 0;
    } else if (table->now >= process->files_due) {
        process->levels[LEVEL_FILES] = (double)list_numbers(path, NULL, 0);
        process->files_due = table->now + FILE_LISTING_PERIOD;
    }
}

/* The kernel counts switches for each thread only. */
static double count_switches(const struct process_table *table, const struct process *process,
                             struct watched_thread *thread)
{
    char path[PATH_MAX];
    uint64_t ids[MAX_THREADS_READ];
    size_t count = list_threads(table, process, ids);
    double switches = 0;
    for (size_t i = 0; i < count; i++) {
        const char *text = read_process_file(
            table, process, format_path(path, "task/%d/status", (pid_t)ids[i]), thread);
        switches += fmax(count_as_number(count_after(text, "\nvoluntary_ctxt_switches:")) +
                             count_as_number(count_after(text, "\nnonvoluntary_ctxt_switches:")),
                         0);
    }
    return switches;
}

static void take_stat(const struct process_table *table, struct process *process,
                      const struct pid_stat *stat, double clock)
{
    if (!process->is_known || process->stat.start != stat->start)
        begin(table, process, stat);
    if (!same_text(process->stat.command, stat->command)) {
        process->has_new_name = true;
        process->cgroup_due = 0;
    }
    double threads = process->is_new ? 1 : process->stat.threads;
    process->new_threads = threads > 0 ? fmax(stat->threads - threads, 0) : 0;
    process->stat = *stat;
    process->clock = clock;
    process->was_read = true;
    process->visit_due = table->now + IDLE_PERIOD - fmod(table->now + process->pid, IDLE_PERIOD);
    process->levels[LEVEL_MEMORY] = stat->resident_pages * table->page_bytes;
    memset(process->used, 0, sizeof process->used);
    advance(process, USAGE_CPU, table->has_clocks ? clock : stat->user_time + stat->system_time);
    advance(process, USAGE_SYSTEM, stat->system_time);
    advance(process, USAGE_CHILD_CPU, stat->child_user_time + stat->child_system_time);
    advance(process, USAGE_CHILD_SYSTEM, stat->child_system_time);
    advance(process, USAGE_CHILD_FAULTS, stat->child_faults);
}

void refresh_process(void *context, size_t item, struct watched_thread *thread)
{
    struct process_table *table = context;
    struct process *process = &table->items[item];
    double clock = table->has_clocks ? process_clock(process->pid) : 0;
    process->is_gone = isnan(clock);
    bool has_run = !table->has_clocks || !process->is_known || clock != process->clock;
    if (process->is_gone)
        return;
    if (!has_run && table->now < process->visit_due) {
        follow_stuck_task(table, process, false, thread);
        return;
    }
    struct pid_stat stat;
    char *text = read_process_file(table, process, "stat", thread);
    if (!text || !parse_pid_stat(text, &stat)) {
        process->is_gone = text || errno != EBUSY;
        return;
    }
    take_stat(table, process, &stat, clock);
    double switches = process->totals[USAGE_SWITCHES];
    process->totals[USAGE_SWITCHES] = NAN;
    follow_stuck_task(table, process, has_run, thread);
    if (stat.is_zombie) {
        process->levels[LEVEL_FILES] = 0;
        return;
    }
    read_owner(table, process, thread);
    if (!has_run || stat.is_kernel_thread)
        return;
    read_io(table, process, thread);
    count_files(table, process);
    const char *schedstat =
        process->job ? read_process_file(table, process, "schedstat", thread) : NULL;
    advance(process, USAGE_WAIT, count_as_number(count_after(schedstat, " ")) / 1e9);
    if (table->counts_switches &&
        process->used[USAGE_SYSTEM] >= least_switching_cores * (table->now - table->previous)) {
        double total = count_switches(table, process, thread);
        process->totals[USAGE_SWITCHES] = switches;
        advance(process, USAGE_SWITCHES, total);
    }
}
