/* Parses the stat and cgroup files of a process. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"

enum { COMMAND_BYTES = 64 };

struct pid_stat {
    char command[COMMAND_BYTES]; /* any bytes; a kernel thread's is cut before its "/CPU" */
    pid_t parent;
    char state; /* of its first thread */
    bool is_zombie, is_kernel_thread;
    double threads, resident_pages;
    /* Times are in seconds, and the start is since boot. Children count once they are reaped. */
    double start, user_time, system_time, child_user_time, child_system_time;
    double faults, child_faults; /* minor ones */
};

/* Overwrites the text. Returns whether it is well formed. */
bool parse_pid_stat(char *text, struct pid_stat *stat);

struct pid_cgroup {
    /* "job 4412" in a Slurm job, or the same with its SLUID, else the cgroup's path; empty in the
     * root. It is UTF-8. */
    struct buf owner;
    /* The file under /sys/fs/cgroup that counts the owner's I/O; empty if there is none. */
    struct buf io_file;
};

/* Takes the cgroups of v1, v2 or both, and overwrites the text, which may be NULL. */
void parse_pid_cgroup(char *text, struct pid_cgroup *cgroup);
/* Returns the bytes read and written according to such an I/O file, or NaN for NULL. */
double parse_cgroup_io(const char *text);
