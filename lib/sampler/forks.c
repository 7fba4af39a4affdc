#include "sampler/forks.h"

enum { PROBES = 8, RECENT_SECONDS = 5 };
/* Unseen forks a second from which it is worth trying to catch some. */
static const double least_storm_rate = 100;
/* What the smallest of forks costs its parent and its child. */
static const double parent_seconds = 50e-6, child_faults = 20, child_seconds = 1e-3;
static const double most_underestimate = 4;

/* Both costs must be there: make reaps costly children at little cost to itself, and a busy program
 * may run a command now and then. */
static double forks_by_cost(const struct process *process)
{
    if (!process->was_read)
        return 0;
    const double *used = process->used;
    return fmin(used[USAGE_CPU] / parent_seconds, fmax(used[USAGE_CHILD_FAULTS] / child_faults,
                                                       used[USAGE_CHILD_CPU] / child_seconds));
}

/* The newest task is a random draw from the forks, and is often still alive. This also finds
 * threads, and children that nobody reaps, which leave no trace in their parent's totals. */
static void probe_newest(struct fork_estimator *estimator, struct process_table *table)
{
    uint64_t tried = MISSING_COUNT;
    for (size_t i = 0; i < PROBES; i++) {
        uint64_t pid = read_newest_pid(&table->files);
        if (pid == tried || pid > INT_MAX)
            continue;
        tried = pid;
        char name[PATH_MAX];
        const char *text =
            read_proc_file(&table->files, format_path(name, "%d/status", (pid_t)pid));
        uint64_t group = count_after(text, "\nTgid:");
        uint64_t parent = group == pid ? count_after(text, "\nPPid:") : group;
        estimator->probes[estimator->next].parent = parent <= INT_MAX ? (pid_t)parent : 0;
        estimator->probes[estimator->next].time = table->now;
        estimator->next = (estimator->next + 1) % KEPT_PROBES;
    }
}

/* Gives the parents that were caught lately their share of the probes, or `unexplained` forks if
 * that is more. Returns how many forks they got. */
static double share_among_caught(struct fork_estimator *estimator,
                                 const struct process_table *table, double unseen,
                                 double unexplained)
{
    const struct process *parents[KEPT_PROBES];
    size_t probes = 0, caught = 0;
    for (size_t i = 0; i < KEPT_PROBES; i++) {
        if (table->now - estimator->probes[i].time > RECENT_SECONDS)
            continue;
        probes++;
        if ((parents[caught] = process_find(table, estimator->probes[i].parent)))
            caught++;
    }
    double forks = caught ? fmax(unseen * (double)caught / (double)probes, unexplained) : 0;
    for (size_t i = 0; i < caught; i++)
        estimator->forks[parents[i] - table->items] += forks / (double)caught;
    return forks;
}

void estimate_forks(struct fork_estimator *estimator, struct process_table *table,
                    double node_forks)
{
    RESERVE(estimator->forks, estimator->capacity, table->count + 1);
    memset(estimator->forks, 0, table->count * sizeof *estimator->forks);
    double unseen = node_forks, by_cost = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct process *process = &table->items[i], *parent;
        if (!process->was_read)
            continue;
        by_cost += forks_by_cost(process);
        estimator->forks[i] += process->new_threads;
        unseen -= process->new_threads + process->is_new;
        if (process->is_new && (parent = process_find(table, process->stat.parent)))
            estimator->forks[parent - table->items]++;
    }
    if (!(unseen > 0))
        return;
    if (unseen >= least_storm_rate * (table->now - table->previous)) {
        probe_newest(estimator, table);
        unseen -= share_among_caught(estimator, table, unseen, unseen - by_cost);
    }
    double scale = fmin(unseen / by_cost, most_underestimate);
    for (size_t i = 0; i < table->count; i++)
        estimator->forks[i] += scale * forks_by_cost(&table->items[i]);
}
