#include "sampler/programs.h"

#include "frame/commands.h"
#include "sampler/growth.h"
#include "sampler/job_processes.h"
#include "sampler/spin.h"
#include "sampler/stuck_tasks.h"
#include "text/escape.h"

/* The time constants of a program's mean cores, and of a process's recent growth. */
static const double cores_seconds = 3, trend_seconds = 20;
/* Context switches a second that count for more than any time in the kernel. */
static const double flood_rate = 5000;
/* A rank that spins may share its core with many. */
static const double least_spinning_cores = 0.05;

static const enum leader_kind growth_kinds[LEVELS] = {
    [LEVEL_MEMORY] = LEADER_MEMORY, [LEVEL_TASKS] = LEADER_TASKS, [LEVEL_FILES] = LEADER_FILES};

/* The sums over the processes of a program or a group in one scan. */
struct totals {
    size_t members;
    double values[LEADER_KINDS], levels[LEVELS], switches;
    double first_start; /* of the members that have run */
    bool hides_io, is_kernel;
    struct program_activity activity;
    double waited; /* seconds, for a CPU */
    /* The member that has the largest part in each value, and that part. */
    pid_t pids[LEADER_KINDS];
    double parts[LEADER_KINDS];
};

/* A group is kept as a program that has no group itself. The root cgroup's name is empty. */
struct program {
    char *name;
    uint64_t hash;
    struct program *group;
    uid_t user;
    struct totals totals;
    double mean_cores, busy_since, last_busy;
    struct level_history histories[LEVELS];
    struct output_history output;
    double waited;      /* in all */
    bool is_referenced; /* a program that is kept belongs to this group */
    char *io_file;
    double io_bytes, io_time; /* of a group, at the last reading of that file */
};

struct program_list {
    struct program **items;
    size_t count, capacity;
};

struct programs {
    const char *sys;
    struct program_list programs, groups;
    struct growth_clock clock;
    struct watchdog *watchdog;
    struct buf name;
    size_t scans;
    double now, interval;
};

struct programs *programs_new(const char *sys)
{
    struct programs *programs = NEW(struct programs, 1);
    programs->sys = sys;
    programs->watchdog = watchdog_new();
    return programs;
}

static void program_free(struct program *program)
{
    free(program->name);
    free(program->io_file);
    free(program);
}

static void list_free(struct program_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        program_free(list->items[i]);
    free(list->items);
}

void programs_free(struct programs *programs)
{
    watchdog_free(programs->watchdog);
    list_free(&programs->programs);
    list_free(&programs->groups);
    buf_free(&programs->name);
    free(programs);
}

static struct program *find_or_add(struct program_list *list, const char *name,
                                   struct program *group, uid_t user)
{
    uint64_t hash = hash_text(name);
    for (size_t i = list->count; i-- > 0;)
        if (list->items[i]->hash == hash && list->items[i]->group == group &&
            list->items[i]->user == user && same_text(list->items[i]->name, name))
            return list->items[i];
    struct program *program = NEW(struct program, 1);
    *program = (struct program){.name = mem_strdup(name),
                                .hash = hash,
                                .group = group,
                                .user = user,
                                .last_busy = -INFINITY,
                                .io_bytes = NAN};
    RESERVE(list->items, list->capacity, list->count + 1);
    return list->items[list->count++] = program;
}

static void assign_program(struct programs *programs, struct process *process)
{
    struct program *group = find_or_add(&programs->groups, text_or(process->owner, ""), NULL, 0);
    if (!group->io_file && process->io_file && *process->io_file)
        group->io_file = mem_format("%s/fs/cgroup%s", programs->sys, process->io_file);
    programs->name.length = 0;
    add_as_utf8(&programs->name, process->stat.command, strlen(process->stat.command));
    if (!process->program)
        memcpy(process->previous_levels, process->levels, sizeof process->levels);
    process->program =
        find_or_add(&programs->programs, buf_text(&programs->name), group, process->user);
    process->has_new_name = false;
}

/* The kernel counts writes to tmpfs only together with those to pipes and devices. So they count as
 * far as their amount resembles the growth of tmpfs. */
static double bytes_to_files(const double used[USAGES], double tmpfs_growth)
{
    double other = used[USAGE_ALL_WRITES] - used[USAGE_STORAGE_WRITES];
    return used[USAGE_STORAGE_WRITES] +
           (other > 0 && tmpfs_growth > 0 ? fmin(other, tmpfs_growth * tmpfs_growth / other) : 0);
}

static void offer_member(struct totals *totals, enum leader_kind kind, pid_t pid, double part)
{
    if (!totals->pids[kind] || part > totals->parts[kind]) {
        totals->pids[kind] = pid;
        totals->parts[kind] = part;
    }
}

static void add_value(struct totals *totals, enum leader_kind kind, pid_t pid, double value)
{
    totals->values[kind] += value;
    offer_member(totals, kind, pid, value);
}

static void add_usage(struct totals *totals, const struct process *process, double interval,
                      double tmpfs_growth)
{
    const double *used = process->used;
    double cores = (used[USAGE_CPU] + used[USAGE_CHILD_CPU]) / interval;
    double kernel_cores = (used[USAGE_SYSTEM] + used[USAGE_CHILD_SYSTEM]) / interval;
    add_value(totals, LEADER_CPU, process->pid, cores);
    add_value(totals, LEADER_NEWCOMER, process->pid, cores);
    add_value(totals, LEADER_IO, process->pid, used[USAGE_STORAGE] / interval);
    add_value(totals, LEADER_WRITES, process->pid, bytes_to_files(used, tmpfs_growth) / interval);
    double switches = used[USAGE_SWITCHES] / interval;
    totals->switches += switches;
    totals->values[LEADER_KERNEL] += kernel_cores;
    offer_member(totals, LEADER_KERNEL, process->pid,
                 switches >= flood_rate ? switches : kernel_cores);
    totals->waited += used[USAGE_WAIT];
    totals->activity.busy_processes += cores >= least_spinning_cores;
    totals->activity.has_written |= used[USAGE_ALL_WRITES] > 0;
    totals->activity.has_new_process |= process->is_new;
    if (cores > 0) {
        totals->first_start = fmin(totals->first_start, process->stat.start);
        totals->hides_io |= process->hides_io;
    }
}

static void add_process(struct totals *totals, const struct process *process, double interval,
                        double forks, double tmpfs_growth)
{
    if (totals->members++ == 0)
        totals->first_start = INFINITY;
    totals->is_kernel = process->stat.is_kernel_thread;
    add_value(totals, LEADER_SIZE, process->pid, process->levels[LEVEL_MEMORY]);
    for (size_t level = 0; level < LEVELS; level++) {
        totals->levels[level] += process->levels[level];
        offer_member(totals, growth_kinds[level], process->pid, process->trends[level]);
    }
    if (process->is_leftover)
        totals->values[LEADER_LEFTOVER]++;
    if (forks > 0 && interval > 0)
        add_value(totals, LEADER_FORKS, process->pid, forks / interval);
    if (process->was_read && interval > 0)
        add_usage(totals, process, interval, tmpfs_growth);
}

static void add_processes(struct programs *programs, struct process_table *table,
                          struct node_activity activity)
{
    double kept = programs->interval > 0 ? exp(-programs->interval / trend_seconds) : 0;
    for (size_t i = 0; i < table->count; i++) {
        struct process *process = &table->items[i];
        /* A zombie counts for its parent, apart from what it used before it ended. */
        if (!process->is_known || process->pid == table->self ||
            (process->stat.is_zombie && !(process->program && process->was_read))) {
            process->program = NULL;
            continue;
        }
        if (process->has_new_name || !process->program)
            assign_program(programs, process);
        for (size_t level = 0; level < LEVELS; level++) {
            double trend = kept * process->trends[level] + process->levels[level] -
                           process->previous_levels[level];
            process->trends[level] = fabs(trend) < 1e-3 ? 0 : trend;
            process->previous_levels[level] = process->levels[level];
        }
        add_process(&process->program->totals, process, programs->interval, activity.forks[i],
                    activity.tmpfs_growth);
        add_process(&process->program->group->totals, process, programs->interval,
                    activity.forks[i], activity.tmpfs_growth);
        double stuck = stuck_seconds(table, process);
        if (stuck > 0) {
            struct totals *totals = &process->program->totals;
            offer_member(totals, LEADER_STUCK, process->pid, stuck);
            totals->values[LEADER_STUCK] = totals->parts[LEADER_STUCK];
        }
    }
}

/* Only root may read the I/O of others' processes, but anyone may read that of their cgroup. */
static void read_group_io(void *context, size_t item, struct watched_thread *thread)
{
    struct programs *programs = context;
    struct program *group = programs->groups.items[item];
    if (!group->totals.hides_io || !group->io_file)
        return;
    double bytes = parse_cgroup_io(watched_read(thread, group->io_file));
    double *rate = &group->totals.values[LEADER_IO];
    *rate = fmax(*rate, (bytes - group->io_bytes) / (programs->now - group->io_time));
    group->io_bytes = bytes;
    group->io_time = programs->now;
}

static bool is_pausing(const struct programs *programs, const struct program *program)
{
    return programs->now - program->last_busy <= LEADER_PAUSE_SECONDS + programs->interval;
}

/* What is busy in the first interval is taken to have been so since its processes started. */
static void track_busy_time(const struct programs *programs, struct program *program, double weight)
{
    struct totals *totals = &program->totals;
    double cores = totals->values[LEADER_CPU];
    program->mean_cores += weight * (cores - program->mean_cores);
    if (program->mean_cores < 1e-6)
        program->mean_cores = 0;
    if (cores < LEADER_BUSY_CORES || program->mean_cores < LEADER_BUSY_CORES ||
        (program->group && totals->is_kernel)) {
        totals->values[LEADER_NEWCOMER] = 0;
        return;
    }
    if (programs->scans == 2)
        program->busy_since = totals->first_start;
    else if (!is_pausing(programs, program))
        program->busy_since = fmax(totals->first_start, programs->now - programs->interval);
    program->last_busy = programs->now;
}

static void track_progress(const struct programs *programs, struct program *program)
{
    struct totals *totals = &program->totals;
    program->waited += totals->waited;
    totals->activity.size = totals->values[LEADER_SIZE];
    if (program->group)
        totals->values[LEADER_SPIN] =
            follow_spin(&program->output, totals->activity, programs->now);
    totals->pids[LEADER_SPIN] = totals->pids[LEADER_CPU];
    totals->pids[LEADER_LEFTOVER] = totals->pids[LEADER_SIZE];
}

/* Works out the values that need a history, and forgets what has ended. A program without processes
 * is kept through a pause, and so is its group. */
static void finish_list(const struct programs *programs, struct program_list *list)
{
    double weight = programs->scans <= 2 ? 1 : 1 - exp(-programs->interval / cores_seconds);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct program *program = list->items[i];
        if (!program->totals.members && !program->is_referenced && !is_pausing(programs, program)) {
            program_free(program);
            continue;
        }
        list->items[kept++] = program;
        if (program->group)
            program->group->is_referenced = true;
        track_busy_time(programs, program, weight);
        track_progress(programs, program);
        for (size_t level = 0; level < LEVELS; level++)
            program->totals.values[growth_kinds[level]] = sustained_growth(
                &program->histories[level], &programs->clock, program->totals.levels[level]);
    }
    list->count = kept;
}

static void clear_totals(struct program_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        list->items[i]->totals = (struct totals){0};
        list->items[i]->is_referenced = false;
    }
}

void programs_update(struct programs *programs, struct process_table *table,
                     struct node_activity activity)
{
    programs->scans++;
    programs->now = table->now;
    programs->interval = table->now - table->previous;
    growth_clock_advance(&programs->clock, table->now);
    clear_totals(&programs->programs);
    clear_totals(&programs->groups);
    add_processes(programs, table, activity);
    bool io_is_hidden = false;
    for (size_t i = 0; i < programs->groups.count; i++)
        io_is_hidden |=
            programs->groups.items[i]->totals.hides_io && programs->groups.items[i]->io_file;
    if (io_is_hidden)
        watchdog_for_each(programs->watchdog, programs->groups.count, read_group_io, programs);
    finish_list(programs, &programs->programs);
    finish_list(programs, &programs->groups);
}

static bool leads(const struct program *a, const struct program *b, enum leader_kind kind)
{
    if (kind == LEADER_NEWCOMER && a->busy_since != b->busy_since)
        return a->busy_since > b->busy_since;
    if (kind == LEADER_STUCK && a->group && a->totals.values[kind] == b->totals.values[kind])
        return job_of_owner(a->group->name) && !job_of_owner(b->group->name);
    if (kind == LEADER_LEFTOVER && a->mean_cores != b->mean_cores)
        return a->mean_cores > b->mean_cores;
    if (kind == LEADER_KERNEL && fmax(a->totals.switches, b->totals.switches) >= flood_rate)
        return a->totals.switches > b->totals.switches;
    return a->totals.values[kind] > b->totals.values[kind];
}

static const struct program *find_leader(const struct program_list *list, enum leader_kind kind)
{
    const struct program *best = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const struct program *program = list->items[i];
        if (program->totals.values[kind] > 0 && (program->group || *program->name) &&
            (!best || leads(program, best, kind)))
            best = program;
    }
    return best;
}

struct leader programs_leader(const struct programs *programs, enum leader_kind kind)
{
    struct leader leader = {.value = NAN, .group_value = NAN};
    const struct program *program = find_leader(&programs->programs, kind);
    if (program) {
        leader.command = program->name;
        leader.owner = *program->group->name ? program->group->name : NULL;
        leader.pid = program->totals.pids[kind];
        leader.value = program->totals.values[kind];
    }
    const struct program *group = find_leader(&programs->groups, kind);
    if (group) {
        leader.group = group->name;
        leader.group_value = group->totals.values[kind];
    }
    return leader;
}

size_t programs_count_jobs(const struct programs *programs, const char **only)
{
    size_t count = 0;
    *only = NULL;
    for (size_t i = 0; i < programs->groups.count; i++) {
        const struct program *group = programs->groups.items[i];
        const char *job = job_of_owner(group->name);
        if (job && (double)group->totals.members > group->totals.values[LEADER_LEFTOVER])
            *only = count++ ? NULL : job;
    }
    return count;
}

struct job_load programs_job_load(const struct programs *programs, const char *job)
{
    const struct program *largest = NULL;
    for (size_t i = 0; i < programs->programs.count; i++) {
        const struct program *program = programs->programs.items[i];
        if (program->totals.members && same_text(program->group->name, job) &&
            !is_stepd(program->name) && (!largest || leads(program, largest, LEADER_SIZE)))
            largest = program;
    }
    return largest ? (struct job_load){largest->totals.pids[LEADER_SIZE], largest->group->waited}
                   : (struct job_load){0, NAN};
}

void programs_list_commands(const struct programs *programs, struct buf *list)
{
    for (size_t i = 0; i < programs->programs.count; i++) {
        const struct program *program = programs->programs.items[i];
        if (program->totals.members && !program->totals.is_kernel &&
            !job_of_owner(program->group->name))
            commands_add(list, program->name);
    }
}

bool programs_next_use(const struct programs *programs, size_t *at, struct use *use, uid_t *user)
{
    while (*at < programs->programs.count) {
        const struct program *program = programs->programs.items[(*at)++];
        const struct totals *totals = &program->totals;
        if (!totals->members)
            continue;
        *use = (struct use){
            .texts =
                {[USE_COMMAND] = program->name, [USE_JOB] = job_of_owner(program->group->name)},
            .amounts = {[USE_PROCESSES] = (double)totals->members,
                        [USE_CORES] = program->mean_cores,
                        [USE_BYTES] = totals->values[LEADER_SIZE],
                        [USE_IO] = totals->values[LEADER_IO]}};
        *user = program->user;
        return true;
    }
    return false;
}

const char *process_command(const struct process *process)
{
    return process->program ? process->program->name : NULL;
}
