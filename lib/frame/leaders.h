/* The columns in which tsproc --all names the process and the cgroup that lead in each use of the
 * node, such as memory_command::top. */
#pragma once

#include "frame/schema.h"

enum leader_kind {
    LEADER_CPU,      /* cores in use */
    LEADER_NEWCOMER, /* the same, of the busy program that became busy last */
    LEADER_KERNEL,   /* cores in use in the kernel */
    LEADER_MEMORY,   /* growth of resident memory, in bytes a second */
    LEADER_SIZE,     /* resident memory, in bytes */
    LEADER_IO,       /* bytes a second from and to storage */
    LEADER_WRITES,   /* bytes a second written to files, cached or not */
    LEADER_FORKS,    /* new processes and threads a second */
    LEADER_TASKS,    /* growth of threads and children, zombies included, a second */
    LEADER_FILES,    /* growth of open files a second */
    LEADER_STUCK,    /* seconds for which a task has slept in state D without waking */
    LEADER_SPIN,     /* seconds for which a busy program that wrote regularly has not */
    LEADER_LEFTOVER, /* processes of a job that has ended */
    LEADER_KINDS
};

/* A program is busy from this many cores on, and stays as old through a pause of this length. */
#define LEADER_BUSY_CORES 0.1
#define LEADER_PAUSE_SECONDS 30

enum leader_part {
    LEADER_VALUE, /* a number; the others of a process are texts */
    LEADER_COMMAND,
    LEADER_PID,
    LEADER_OWNER, /* the process's "job 4412", or else its cgroup's path; missing in the root */
    LEADER_USER,
    LEADER_WAIT, /* only of a task that is stuck: the kernel's function, and perhaps the mount */
    /* The job or cgroup that leads as a whole, which need not be that process's. */
    LEADER_GROUP,
    LEADER_GROUP_VALUE,
    LEADER_PARTS
};

/* Ends with NULL. */
extern const char *const leader_kind_names[];

/* The caller frees the name. */
char *leader_column_name(enum leader_kind kind, enum leader_part part);
/* Returns the column, even if a join has added another ::SOURCE to its name; or NULL. */
const struct column *leader_column(const struct schema *schema, enum leader_kind kind,
                                   enum leader_part part);
bool is_leader_column(const char *name);

/* A job and a GPU have columns such as gpu0:holder_command::top, for the program that takes most of
 * them. The caller frees the results of these two. */
char *holder_column_name(const char *device, enum leader_part part);
/* Returns NULL if the column is none of those. */
char *holder_column_device(const char *name, enum leader_part *part);

/* A job goes by this and its number, as an owner and as a device. */
#define JOB_PREFIX "job "

/* Returns the job's number if the owner is a job, or else NULL. The owner may be NULL. */
static inline const char *job_of_owner(const char *owner)
{
    return owner && strncmp(owner, JOB_PREFIX, strlen(JOB_PREFIX)) == 0 ? owner + strlen(JOB_PREFIX)
                                                                        : NULL;
}
