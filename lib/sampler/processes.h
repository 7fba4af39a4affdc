/* The table of the node's processes, with what each has used since the last scan.
 *
 * Most processes sleep, so a scan asks each one's CPU clock, which is one cheap system call, and
 * reads the files only of those that have run, and of a few others in turn. These files wait for
 * an exec in progress, which may hang on a dead file server, so they are read under a watchdog. */
#pragma once

#include "sampler/job_cgroups.h"
#include "sampler/pid_files.h"

/* Times are in seconds. What a child used counts for the parent that reaps it, but only the part
 * that no scan saw in the child itself. */
enum usage {
    USAGE_CPU,
    USAGE_SYSTEM,
    USAGE_SWITCHES, /* counted only while the node has very many */
    USAGE_WAIT,     /* for a CPU, of the first thread; counted only in a job */
    USAGE_CHILD_CPU,
    USAGE_CHILD_SYSTEM,
    USAGE_CHILD_FAULTS,
    USAGE_STORAGE, /* bytes read from storage, or written for it */
    USAGE_STORAGE_WRITES,
    USAGE_ALL_WRITES, /* also to tmpfs, pipes and devices */
    USAGES
};

enum level { LEVEL_MEMORY, LEVEL_TASKS, LEVEL_FILES, LEVELS };

struct program;

/* The task of a process that was last seen in state D. */
struct stuck_task {
    pid_t id; /* 0 for none */
    bool needs_search;
    double since, mark, search_due;
    char *wait; /* what it waits for; NULL until it has been stuck for a while */
};

struct process {
    pid_t pid;
    bool is_known; /* its stat has been read */
    bool was_read; /* in this scan; if not, it has used nothing */
    bool is_new;   /* it was started since the last scan */
    bool is_gone;
    bool hides_io;     /* we may not read its I/O */
    bool has_new_name; /* its command or owner has changed; the reader clears this */
    bool is_in_job_cgroup, has_read_environment;
    bool is_leftover; /* its job has ended */
    uid_t user;
    uint64_t job; /* that it is or was a part of, or 0 */
    struct stuck_task stuck;
    double clock, visit_due;
    /* Resident bytes, open files, and threads and children. An orphan counts as its own child. */
    double levels[LEVELS];
    struct pid_stat stat;
    char *owner, *io_file; /* as in struct pid_cgroup */
    double used[USAGES], totals[USAGES];
    double seen_in_children[USAGES], last_child_end;
    double new_threads; /* by how many its threads have grown */
    double cgroup_due, files_due;
    /* These belong to programs.c. */
    struct program *program;
    double previous_levels[LEVELS], trends[LEVELS];
};

struct process_table {
    struct process *items; /* by pid */
    size_t count, capacity;
    pid_t self;
    double now, previous; /* the times of this scan and the last, since boot; NaN before any */
    /* The rest is private. */
    struct kernel_files files;
    struct watchdog *watchdog;
    struct pid_cgroup cgroup;
    const struct job_cgroups *jobs;
    bool has_slurm; /* one of its daemons has been seen */
    bool has_clocks, fd_size_is_count, counts_switches;
    double page_bytes, listing_due;
    uint64_t newest_pids[2]; /* at the last scan and the one before */
};

/* The directories and the jobs must outlive the table. */
void process_table_init(struct process_table *table, const char *proc, const char *sys,
                        const struct job_cgroups *jobs);
void process_table_free(struct process_table *table);

/* `now` is the time since boot. */
void process_table_scan(struct process_table *table, double now, bool count_switches);
/* Frees what the record holds. */
void process_free(struct process *process);
/* Returns NULL if there is no such process. */
struct process *process_find(const struct process_table *table, pid_t pid);
/* Returns the pid that the kernel gave out last, or MISSING_COUNT. */
uint64_t read_newest_pid(struct kernel_files *files);
