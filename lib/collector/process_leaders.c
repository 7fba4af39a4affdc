#include "collector/process_leaders.h"

#include <stdio.h>

/* Past this many, the programs and processes are forgotten, as most have ended. */
enum { MOST_PROGRAMS = 4096, MOST_PROCESSES = 65536 };
enum { LONGEST_KERNEL_NAME = 15 };

struct share {
    double total, largest;
    char pid[12]; /* of the process that has the largest */
};

struct program_use {
    struct share of[LEADER_KINDS];
    double busy_since, last_busy;
};

struct process_levels {
    struct {
        double value, time;
    } of[3];
};

void process_leaders_free(struct process_leaders *leaders)
{
    names_free(&leaders->program_names);
    names_free(&leaders->pids);
    free(leaders->programs);
    free(leaders->processes);
    buf_free(&leaders->name);
}

const char *process_leaders_program(struct process_leaders *leaders, const char *command)
{
    const char *space = strchrnul(command, ' ');
    bool has_path = *command == '/' || *command == '.';
    /* The kernel's name for a process may hold spaces, but is short. */
    bool has_arguments = *space && (has_path || strlen(command) > LONGEST_KERNEL_NAME ||
                                    space[1] == '-' || space[1] == '/');
    const char *end = has_arguments ? space : strchr(command, '\0');
    const char *slash = memrchr(command, '/', (size_t)(end - command));
    if (slash && (has_path || has_arguments) && slash + 1 < end)
        command = slash + 1;
    else if (slash && !has_path)
        end = strchr(command, '/');
    leaders->name.length = 0;
    buf_add(&leaders->name, command, (size_t)(end - command));
    return buf_text(&leaders->name);
}

static void add_share(struct process_leaders *leaders, const struct process_line *process,
                      enum leader_kind kind, double value)
{
    if (!(fabs(value) > 0 && isfinite(value)))
        return;
    size_t known = leaders->program_names.count;
    size_t number =
        names_add(&leaders->program_names, process_leaders_program(leaders, process->command));
    RESERVE(leaders->programs, leaders->program_capacity, number + 1);
    if (number == known)
        leaders->programs[number] = (struct program_use){.last_busy = -INFINITY};
    struct share *share = &leaders->programs[number].of[kind];
    share->total += value;
    if (value > share->largest) {
        share->largest = value;
        snprintf(share->pid, sizeof share->pid, "%s", process->pid);
    }
}

/* Returns the change a second since the process was last listed, or NaN. */
static double growth_of(struct process_leaders *leaders, const struct process_line *process,
                        size_t level, double value)
{
    size_t known = leaders->pids.count, number = names_add(&leaders->pids, process->pid);
    RESERVE(leaders->processes, leaders->process_capacity, number + 1);
    struct process_levels *levels = &leaders->processes[number];
    for (size_t i = 0; number == known && i < COUNT_OF(levels->of); i++)
        levels->of[i].value = levels->of[i].time = NAN;
    double growth = (value - levels->of[level].value) / (process->time - levels->of[level].time);
    levels->of[level].value = value;
    levels->of[level].time = process->time;
    return growth;
}

void process_leaders_take(struct process_leaders *leaders, const struct process_line *process,
                          enum leader_kind kind, double value)
{
    process_leaders_expect(leaders, kind);
    if (kind == LEADER_TASKS || kind == LEADER_FILES)
        value = growth_of(leaders, process, kind == LEADER_TASKS ? 1 : 2, value);
    add_share(leaders, process, kind, value);
    if (kind == LEADER_SIZE)
        add_share(leaders, process, LEADER_MEMORY, growth_of(leaders, process, 0, value));
    if (kind == LEADER_CPU)
        add_share(leaders, process, LEADER_NEWCOMER, value);
}

void process_leaders_expect(struct process_leaders *leaders, enum leader_kind kind)
{
    leaders->has_kind[kind] = true;
    leaders->has_kind[LEADER_MEMORY] |= kind == LEADER_SIZE;
    leaders->has_kind[LEADER_NEWCOMER] |= kind == LEADER_CPU;
}

static void track_busy_time(struct program_use *program, double previous_time, double time)
{
    if (program->of[LEADER_NEWCOMER].total < LEADER_BUSY_CORES) {
        program->of[LEADER_NEWCOMER].total = 0;
        return;
    }
    if (!(previous_time - program->last_busy <= LEADER_PAUSE_SECONDS))
        program->busy_since = time;
    program->last_busy = time;
}

static size_t find_leader(const struct process_leaders *leaders, enum leader_kind kind)
{
    const struct program_use *best = NULL;
    for (size_t i = 0; i < leaders->program_names.count; i++) {
        const struct program_use *program = &leaders->programs[i];
        if (program->of[kind].total <= 0)
            continue;
        bool by_age = best && kind == LEADER_NEWCOMER && program->busy_since != best->busy_since;
        if (!best || (by_age ? program->busy_since > best->busy_since
                             : program->of[kind].total > best->of[kind].total))
            best = program;
    }
    return best ? (size_t)(best - leaders->programs) : NOT_FOUND;
}

static int add_leader(const struct process_leaders *leaders, struct readings *readings,
                      enum leader_kind kind, struct error *err)
{
    size_t best = find_leader(leaders, kind);
    struct field parts[] = {
        [LEADER_VALUE] = {NULL, 0}, [LEADER_COMMAND] = MISSING_FIELD, [LEADER_PID] = MISSING_FIELD};
    if (best != NOT_FOUND) {
        const struct share *share = &leaders->programs[best].of[kind];
        parts[LEADER_VALUE].number = round(share->total * 1000) / 1000;
        parts[LEADER_COMMAND].text = leaders->program_names.items[best];
        parts[LEADER_PID].text = share->pid;
    }
    int status = 0;
    for (enum leader_part part = 0; part < COUNT_OF(parts) && status == 0; part++) {
        char *name = leader_column_name(kind, part);
        status = part == LEADER_VALUE ? 0 : readings_declare_text(readings, name, err);
        status = status < 0 ? -1 : reading_add(readings, NULL, name, parts[part], err);
        free(name);
    }
    return status;
}

int process_leaders_add(struct process_leaders *leaders, struct readings *readings, double time,
                        struct error *err)
{
    for (size_t i = 0; i < leaders->program_names.count; i++)
        track_busy_time(&leaders->programs[i], leaders->previous_time, time);
    leaders->previous_time = time;
    for (enum leader_kind kind = 0; kind < LEADER_KINDS; kind++)
        if (leaders->has_kind[kind] && add_leader(leaders, readings, kind, err) < 0)
            return -1;
    for (size_t i = 0; i < leaders->program_names.count; i++)
        memset(leaders->programs[i].of, 0, sizeof leaders->programs[i].of);
    if (leaders->program_names.count > MOST_PROGRAMS)
        names_free(&leaders->program_names);
    if (leaders->pids.count > MOST_PROCESSES)
        names_free(&leaders->pids);
    return 0;
}
