#include "format/slurm_cgroup.h"

#include <fnmatch.h>
#include <stdbool.h>

#include "base/mem.h"
#include "text/shell_pattern.h"

static const char *const parents[] = {SLURM_PARENT_1, SLURM_IN_SLICE, SLURM_IN_CONTAINER,
                                      SLURM_AT_ROOT};

static bool is_parent(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        if (fnmatch(parents[i], path, FNM_PATHNAME) == 0)
            return true;
    return false;
}

const char *slurm_job_of_cgroup(const char *path, size_t length, size_t *id_length)
{
    char *copy = mem_text(path, length);
    const char *id = NULL;
    for (char *slash = strchr(copy, '/'), *end; slash && *slash && !id; slash = end) {
        char after = *(end = strchrnul(slash + 1, '/'));
        *slash = *end = '\0';
        bool has_number = extglob_matches("job_+([0-9])", slash + 1, 0);
        if ((has_number || fnmatch(SLUID_PATTERN, slash + 1, 0) == 0) && is_parent(copy)) {
            const char *start = slash + 1 + (has_number ? strlen("job_") : 0);
            id = path + (start - copy);
            *id_length = (size_t)(end - start);
        }
        *slash = '/';
        *end = after;
    }
    free(copy);
    return id;
}
