#include "sampler/top.h"

#include "sampler/forks.h"
#include "sampler/programs.h"
#include "sampler/users.h"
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
    struct node_totals previous;
    char *names[LEADER_KINDS][LEADER_PARTS];
    char pids[LEADER_KINDS][NUMBER_TEXT_BYTES];
};

struct top *top_new(const char *proc, const char *sys)
{
    struct top *top = NEW(struct top, 1);
    process_table_init(&top->table, proc);
    top->programs = programs_new(sys);
    top->users = users_new(proc);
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
    programs_free(top->programs);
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

static void add_leader(struct sample *sample, struct top *top, enum leader_kind kind)
{
    struct leader leader = programs_leader(top->programs, kind);
    char *const *names = top->names[kind];
    format_count((uint64_t)leader.pid, top->pids[kind]);
    sample_add_number(sample, NULL, names[LEADER_VALUE], NULL, to_thousandths(leader.value));
    sample_add_text(sample, names[LEADER_COMMAND], leader.command);
    sample_add_text(sample, names[LEADER_PID], leader.command ? top->pids[kind] : NULL);
    sample_add_text(sample, names[LEADER_OWNER], leader.owner);
    sample_add_text(sample, names[LEADER_USER],
                    leader.command ? user_of_process(top->users, leader.pid) : NULL);
    sample_add_text(sample, names[LEADER_GROUP], leader.group);
    sample_add_number(sample, NULL, names[LEADER_GROUP_VALUE], NULL,
                      to_thousandths(leader.group_value));
}

const char *add_top_columns(struct sample *sample, struct top *top, struct node_totals totals)
{
    scan(top, totals);
    const char *job;
    size_t jobs = programs_count_jobs(top->programs, &job), zombies = 0;
    for (size_t i = 0; i < top->table.count; i++)
        zombies += top->table.items[i].stat.is_zombie;
    /* If init is hidden, as by hidepid, then so are others, and any count would be too low. */
    bool sees_all = process_find(&top->table, 1) != NULL;
    sample_add_count(sample, NULL, "process_count", "processes",
                     sees_all ? top->table.count : MISSING_COUNT);
    sample_add_count(sample, NULL, "zombie_count", "processes", sees_all ? zombies : MISSING_COUNT);
    sample_add_count(sample, NULL, "slurm_jobs", "processes", sees_all ? jobs : MISSING_COUNT);
    for (enum leader_kind kind = 0; kind < LEADER_KINDS; kind++)
        add_leader(sample, top, kind);
    return sees_all ? job : NULL;
}
