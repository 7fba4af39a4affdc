#include "format/slurm_cgroup.h"

#include <fnmatch.h>
#include <stdbool.h>

#include "base/mem.h"

static const char *const parents[] = {SLURM_PARENT_1, SLURM_IN_SLICE, SLURM_IN_CONTAINER,
                                      SLURM_AT_ROOT};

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
