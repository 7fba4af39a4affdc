/* Finds the programs that lead in each use of a node, from a collector's lines of processes, and
 * gives them in the columns of leaders.h. */
#pragma once

#include "collector/readings.h"
#include "frame/leaders.h"

/* Zeroed means empty. */
struct process_leaders {
    struct names program_names, pids;
    struct program_use *programs;
    struct process_levels *processes;
    size_t program_capacity, process_capacity;
    bool has_kind[LEADER_KINDS];
    double previous_time;
    struct buf name;
};

struct process_line {
    const char *command, *pid; /* the command may have its arguments */
    double time;
};

void process_leaders_free(struct process_leaders *leaders);

/* Returns a command's name without its folder, its arguments and a kernel thread's number. It is
 * valid until the next call. */
const char *process_leaders_program(struct process_leaders *leaders, const char *command);
/* Takes a process's value in the unit of the kind. For LEADER_SIZE, LEADER_TASKS and LEADER_FILES
 * it is a level, from which the growth is worked out. */
void process_leaders_take(struct process_leaders *leaders, const struct process_line *process,
                          enum leader_kind kind, double value);
/* Adds the columns of a kind before any process has it. */
void process_leaders_expect(struct process_leaders *leaders, enum leader_kind kind);
/* Adds the leaders to the latest reading, and starts the next interval. */
MUST_CHECK int process_leaders_add(struct process_leaders *leaders, struct readings *readings,
                                   double time, struct error *err);
