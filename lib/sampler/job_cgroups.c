#include "sampler/job_cgroups.h"

#include "format/slurm_cgroup.h"
#include "text/number.h"

enum { LISTING_PERIOD = 2, MAX_JOBS = 256 };

void job_cgroups_free(struct job_cgroups *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        free(jobs->items[i].path);
    free(jobs->items);
}

uint64_t job_in_folder(const struct job_cgroups *jobs, const char *name)
{
    for (const struct job_cgroup *job = jobs->items; job != jobs->items + jobs->count; job++)
        if (same_text(strrchr(job->path, '/') + 1, name))
            return job->number;
    return 0;
}

static uint64_t number_in_title(struct kernel_files *files, const char *folder)
{
    uint64_t number = MISSING_COUNT;
    glob_t steps = find_paths(folder, "/*/slurm/cgroup.procs");
    for (size_t i = 0; i < steps.gl_pathc && number == MISSING_COUNT; i++) {
        char name[PATH_MAX];
        uint64_t pid = leading_count(read_text_file(&files->text, steps.gl_pathv[i]));
        format_path(name, "%llu/cmdline", (unsigned long long)pid);
        number = count_after(read_proc_file(files, name), STEPD_TITLE);
    }
    globfree(&steps);
    return number == MISSING_COUNT ? 0 : number;
}

/* A job that is under several controllers is listed once. */
static void list_jobs(struct job_cgroups *jobs, const struct job_cgroups *old,
                      struct kernel_files *files, const char *root, const char *pattern)
{
    char directory[PATH_MAX];
    glob_t found = find_paths(format_path(directory, "%s/fs/cgroup%s", files->sys, root), pattern);
    for (size_t i = 0; i < found.gl_pathc && jobs->count < MAX_JOBS; i++) {
        const char *path = found.gl_pathv[i] + strlen(directory),
                   *id = slurm_job_of_cgroup(path, strlen(path), &(size_t){0});
        if (!id || job_in_folder(jobs, strrchr(path, '/') + 1))
            continue;
        uint64_t number = is_digit(*id) ? leading_count(id) : job_in_folder(old, id);
        RESIZE(jobs->items, jobs->count + 1)
        [jobs->count] =
            (struct job_cgroup){mem_strdup(path), *root != '\0',
                                number ? number : number_in_title(files, found.gl_pathv[i])};
        jobs->count++;
    }
    globfree(&found);
}

void job_cgroups_update(struct job_cgroups *jobs, struct kernel_files *files, double now)
{
    static const char *const controllers[] = {"/memory", "/cpuset", "/freezer"};
    if (now < jobs->listing_due)
        return;
    struct job_cgroups old = *jobs;
    *jobs = (struct job_cgroups){.listing_due = now + LISTING_PERIOD};
    for (size_t i = 0; i < COUNT_OF(controllers); i++)
        list_jobs(jobs, &old, files, controllers[i], SLURM_PARENT_1 "/job_*");
    list_jobs(jobs, &old, files, "", "{" SLURM_PARENTS_2 "}/{job_*," SLUID_PATTERN "}");
    job_cgroups_free(&old);
}
