#include "sampler/jobs.h"

#include "format/slurm_cgroup.h"

enum { LISTING_PERIOD = 2, MAX_JOBS = 256 };

#define VERSION_1 "/fs/cgroup/memory"

void job_cgroups_free(struct job_cgroups *jobs)
{
    for (size_t i = 0; i < jobs->folders.count; i++)
        free(jobs->names[i]);
    free(jobs->names);
    names_free(&jobs->folders);
}

/* From Slurm 26.05 a job's folder has another id, and its number is in the title of its stepd. */
static uint64_t number_of_job(struct kernel_files *files, const char *folder)
{
    uint64_t number = count_after(strrchr(folder, '/'), "/job_");
    glob_t steps =
        number == MISSING_COUNT ? find_paths(folder, "/*/slurm/cgroup.procs") : (glob_t){0};
    for (size_t i = 0; i < steps.gl_pathc && number == MISSING_COUNT; i++) {
        char name[PATH_MAX];
        uint64_t pid = leading_count(read_text_file(&files->text, steps.gl_pathv[i]));
        format_path(name, "%llu/cmdline", (unsigned long long)pid);
        number = count_after(read_proc_file(files, name), "slurmstepd: [");
    }
    globfree(&steps);
    return number;
}

static void list_jobs(struct job_cgroups *jobs, struct kernel_files *files)
{
    struct job_cgroups old = *jobs;
    glob_t found =
        find_paths(files->sys, "{" VERSION_1 SLURM_PARENT_1 ",/fs/cgroup{" SLURM_PARENTS_2
                               "}}/{job_*,s?????????????}");
    *jobs = (struct job_cgroups){.names = NEW(char *, found.gl_pathc)};
    for (size_t i = 0; i < min_size(found.gl_pathc, MAX_JOBS); i++) {
        size_t known = names_find(&old.folders, found.gl_pathv[i]);
        char **name = &jobs->names[names_add(&jobs->folders, found.gl_pathv[i])];
        if (known != NOT_FOUND)
            replace_text(name, old.names[known]);
        uint64_t number = *name ? MISSING_COUNT : number_of_job(files, found.gl_pathv[i]);
        if (number != MISSING_COUNT)
            *name = mem_format("job %llu", (unsigned long long)number);
    }
    globfree(&found);
    job_cgroups_free(&old);
}

struct job_reader {
    struct sample *sample;
    struct kernel_files *files;
    const char *name, *folder;
    const char *within; /* the path under each controller of version 1; else NULL */
};

/* Reads the file that the job's version of cgroups has, or returns NULL. */
static const char *read_either(const struct job_reader *job, const char *first, const char *second)
{
    char path[PATH_MAX];
    if (job->within && first)
        format_path(path, "%s/fs/cgroup/%.*s%s/%s", job->files->sys, (int)strcspn(first, "."),
                    first, job->within, first);
    else
        format_path(path, "%s/%s", job->folder, second);
    return read_text_file(&job->files->text, path);
}

static void add(const struct job_reader *job, const char *metric, uint64_t value)
{
    /* Version 1 gives a huge number for no limit. */
    sample_add_count(job->sample, job->name, metric, "jobs", value >> 62 ? MISSING_COUNT : value);
}

/* Adds up the counts that follow these two labels. */
static uint64_t sum_after(const char *text, const char *first, const char *second)
{
    uint64_t a = count_after(text, first), b = count_after(text, second);
    return a == MISSING_COUNT || b == MISSING_COUNT ? MISSING_COUNT : a + b;
}

static void add_job(const struct job_reader *job)
{
    add(job, "job_memory_limit",
        leading_count(read_either(job, "memory.limit_in_bytes", "memory.max")));
    add(job, "job_memory_bytes",
        leading_count(read_either(job, "memory.usage_in_bytes", "memory.current")));
    const char *text = read_either(job, "memory.stat", "memory.stat");
    add(job, "job_cache_bytes",
        job->within ? sum_after(text, "\ntotal_inactive_file ", "\ntotal_active_file ")
                    : sum_after(text, "\ninactive_file ", "\nactive_file "));
    add(job, "job_oom_kills",
        count_after(read_either(job, "memory.oom_control", "memory.events"), "\noom_kill "));
    add(job, "job_memory_some_us",
        count_after(read_either(job, NULL, "memory.pressure"), "total="));
    text = read_either(job, "cpu.stat", "cpu.stat");
    add(job, "job_periods", count_after(text, "nr_periods "));
    add(job, "job_throttled_periods", count_after(text, "nr_throttled "));
    add(job, "job_tasks", leading_count(read_either(job, "pids.current", "pids.current")));
    add(job, "job_task_limit", leading_count(read_either(job, "pids.max", "pids.max")));
}

void add_job_columns(struct sample *sample, struct job_cgroups *jobs, struct kernel_files *files,
                     double now)
{
    if (now >= jobs->listing_due) {
        list_jobs(jobs, files);
        jobs->listing_due = now + LISTING_PERIOD;
    }
    for (size_t i = 0; i < jobs->folders.count; i++) {
        const char *folder = jobs->folders.items[i], *own = folder + strlen(files->sys);
        if (jobs->names[i])
            add_job(&(struct job_reader){sample, files, jobs->names[i], folder,
                                         glob_matches(VERSION_1 "/*", own) ? own + strlen(VERSION_1)
                                                                           : NULL});
    }
}
