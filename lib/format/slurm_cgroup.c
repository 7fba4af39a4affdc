#include "format/slurm_cgroup.h"

#include <fnmatch.h>
#include <stdbool.h>

#include "base/mem.h"

/* Version 1; version 2 in a slice of systemd; and in a container, seen from its host and from
 * within. A node's name may be part of each. Users can name cgroups of their own, but only in other
 * places. */
static const char *const parents[] = {"/slurm*/uid_*", "/*.slice/*slurmstepd.scope",
                                      "/system.slice/*.scope/*.slice/*slurmstepd.scope",
                                      "/*slurmstepd.scope"};

const char *slurm_job_of_cgroup(const char *path, size_t length, size_t *digits)
{
    const char *job = memmem(path, length, "/job_", strlen("/job_")), *end = path + length;
    if (!job)
        return NULL;
    const char *number = job + strlen("/job_"), *past = number;
    while (past < end && *past >= '0' && *past <= '9')
        past++;
    *digits = (size_t)(past - number);
    char *parent = mem_text(path, (size_t)(job - path));
    bool is_slurms = false;
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        is_slurms |= fnmatch(parents[i], parent, FNM_PATHNAME) == 0;
    free(parent);
    return is_slurms && *digits > 0 && (past == end || *past == '/') ? number : NULL;
}
