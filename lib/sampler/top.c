#include "sampler/top.h"

#include "base/arena.h"
#include "frame/commands.h"
#include "sampler/forks.h"
#include "sampler/stuck_tasks.h"
#include "sampler/usage_columns.h"
#include "text/number.h"

/* The kernel gives times in hundredths of a second, so shorter intervals would be mostly noise. */
static const double shortest_interval = 0.195;
/* The node's context switches a second from which those of each busy process are counted. */
static const double many_switches = 10000;

struct top {
    struct process_table table;
    struct fork_estimator forks;
    struct programs *programs;
    struct users *users;
    struct usage_columns *usage; /* NULL until they are asked for */
    struct node_totals previous;
    char *names[LEADER_KINDS][LEADER_PARTS];
    struct arena texts; /* of the latest sample */
    struct buf commands;
};

struct top *top_new(const char *proc, const char *sys, const struct job_cgroups *jobs)
{
    struct top *top = NEW(struct top, 1);
    process_table_init(&top->table, proc, sys, jobs);
    top->programs = programs_new(sys);
    top->users = users_new();
    top->previous = (struct node_totals){NAN, NAN, NAN, NAN};
    for (enum leader_kind kind = 0; kind < LEADER_KINDS; kind++)
        for (enum leader_part part = 0; part < LEADER_PARTS; part++)
            top->names[kind][part] = leader_column_name(kind, part);
    return top;
}

void top_free(struct top *top)
{
    for (enum leader_kind kind = 0; kind < LEADER_KINDS; kind++)
        for (enum leader_part part = 0; part < LEADER_PARTS; part++)
            free(top->names[kind][part]);
    arena_free(&top->texts);
    buf_free(&top->commands);
    programs_free(top->programs);
    usage_columns_free(top->usage);
    users_free(top->users);
    free(top->forks.forks);
    process_table_free(&top->table);
    free(top);
}

static void scan(struct top *top, struct node_totals totals)
{
    double interval = totals.uptime - top->previous.uptime;
    if (interval < shortest_interval)
        return;
    process_table_scan(&top->table, totals.uptime,
                       totals.switches - top->previous.switches >= many_switches * interval);
    estimate_forks(&top->forks, &top->table, totals.forks - top->previous.forks);
    programs_update(
        top->programs, &top->table,
        (struct node_activity){top->forks.forks, totals.tmpfs_bytes - top->previous.tmpfs_bytes});
    top->previous = totals;
}

static double to_thousandths(double value)
{
    return round(value * 1000) / 1000;
}

/* A pid of 0 is nobody. */
static void add_process(struct sample *sample, struct top *top, char *const *names, pid_t pid)
{
    const struct process *process = process_find(&top->table, pid);
    const char *command = process ? process_command(process) : NULL;
    char *number = arena_take(&top->texts, NUMBER_TEXT_BYTES);
    format_count((uint64_t)pid, number);
    sample_add_text(sample, names[LEADER_COMMAND], command);
    sample_add_text(sample, names[LEADER_PID], command ? number : NULL);
    sample_add_text(sample, names[LEADER_OWNER],
                    command && *text_or(process->owner, "") ? process->owner : NULL);
    sample_add_text(sample, names[LEADER_USER],
                    command ? user_name(top->users, process->user) : NULL);
}

void add_holder_columns(struct sample *sample, struct top *top, const char *device, pid_t pid)
{
    char *names[LEADER_PARTS] = {0};
    for (enum leader_part part = LEADER_COMMAND; part <= LEADER_USER; part++)
        names[part] = holder_column_name(device, part);
    add_process(sample, top, names, pid);
    for (enum leader_part part = 0; part < LEADER_PARTS; part++)
        free(names[part]);
}

void add_top_usage(struct sample *sample, struct top *top)
{
    top->usage = top->usage ? top->usage : usage_columns_new();
    add_usage_columns(sample, top->usage, top->programs, top->users);
}

struct job_load top_job_load(const struct top *top, const char *job)
{
    return programs_job_load(top->programs, job);
}

static void add_leader(struct sample *sample, struct top *top, enum leader_kind kind)
{
    struct leader leader = programs_leader(top->programs, kind);
    char *const *names = top->names[kind];
    sample_add_number(sample, NULL, names[LEADER_VALUE], NULL, to_thousandths(leader.value));
    add_process(sample, top, names, leader.pid);
    if (kind == LEADER_STUCK)
        sample_add_text(sample, names[LEADER_WAIT],
                        leader.pid ? process_find(&top->table, leader.pid)->stuck.wait : NULL);
    if (kind >= LEADER_STUCK)
        return;
    sample_add_text(sample, names[LEADER_GROUP], leader.group);
    sample_add_number(sample, NULL, names[LEADER_GROUP_VALUE], NULL,
                      to_thousandths(leader.group_value));
}

const char *add_top_columns(struct sample *sample, struct top *top, struct node_totals totals)
{
    scan(top, totals);
    arena_reset(&top->texts);
    const char *job;
    size_t jobs = programs_count_jobs(top->programs, &job), zombies = 0, stuck = 0, leftovers = 0;
    for (const struct process *process = top->table.items;
         process != top->table.items + top->table.count; process++) {
        zombies += process->stat.is_zombie;
        stuck += process->program && stuck_seconds(&top->table, process) > 0;
        leftovers += process->is_leftover;
    }
    /* If init is hidden, as by hidepid, then so are others, and any count would be too low. */
    bool sees_all = process_find(&top->table, 1) != NULL;
    sample_add_count(sample, NULL, "process_count", "processes",
                     sees_all ? top->table.count : MISSING_COUNT);
    sample_add_count(sample, NULL, "zombie_count", "processes", sees_all ? zombies : MISSING_COUNT);
    sample_add_count(sample, NULL, "slurm_jobs", "processes", sees_all ? jobs : MISSING_COUNT);
    sample_add_count(sample, NULL, "leftover_count", "processes", leftovers);
    sample_add_count(sample, NULL, "stuck_count", "processes", stuck);
    sample_add_count(sample, NULL, "stuck_seconds", "processes",
                     (uint64_t)fmax(programs_leader(top->programs, LEADER_STUCK).value, 0));
    sample_add_count(sample, NULL, "spin_seconds", "processes",
                     (uint64_t)fmax(programs_leader(top->programs, LEADER_SPIN).value, 0));
    top->commands.length = 0;
    programs_list_commands(top->programs, &top->commands);
    sample_add_text(sample, COLUMN_COMMANDS, sees_all ? buf_text(&top->commands) : NULL);
    for (enum leader_kind kind = 0; kind < LEADER_KINDS; kind++)
        add_leader(sample, top, kind);
    return sees_all ? job : NULL;
}
