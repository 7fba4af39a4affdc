#include "sampler/jobs.h"

struct job_reader {
    struct sample *sample;
    struct kernel_files *files;
    const char *name;
    const struct job_cgroup *cgroup;
};

/* Reads the file that the job's version of cgroups has, or returns NULL. */
static const char *read_either(const struct job_reader *job, const char *first, const char *second)
{
    char path[PATH_MAX];
    if (!job->cgroup->is_version_1)
        format_path(path, "%s/fs/cgroup%s/%s", job->files->sys, job->cgroup->path, second);
    else if (first)
        format_path(path, "%s/fs/cgroup/%.*s%s/%s", job->files->sys, (int)strcspn(first, "."),
                    first, job->cgroup->path, first);
    else
        return NULL;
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

/* Counts the CPUs of a list such as 0-3,8. */
static uint64_t count_cpus(const char *list)
{
    uint64_t count = 0;
    for (char *end; leading_count(list) != MISSING_COUNT; list = end + (*end == ',')) {
        uint64_t first = strtoull(list, &end, 10);
        count += *end == '-' ? strtoull(end + 1, &end, 10) - first + 1 : 1;
    }
    return count ? count : MISSING_COUNT;
}

static void add_cpu(const struct job_reader *job, double waited)
{
    const char *text = read_either(job, "cpu.stat", "cpu.stat");
    add(job, "job_periods", count_after(text, "nr_periods "));
    add(job, "job_throttled_periods", count_after(text, "nr_throttled "));
    uint64_t used = count_after(text, "usage_usec ");
    if (job->cgroup->is_version_1 &&
        (used = leading_count(read_either(job, "cpuacct.usage", NULL))) != MISSING_COUNT)
        used /= 1000;
    add(job, "job_cpu_us", used);
    add(job, "job_cpus", count_cpus(read_either(job, "cpuset.cpus", "cpuset.cpus.effective")));
    add(job, "job_cpu_some_us", count_after(read_either(job, NULL, "cpu.pressure"), "total="));
    add(job, "job_cpu_wait_us", isnan(waited) ? MISSING_COUNT : (uint64_t)(waited * 1e6));
}

static void add_limits(const struct job_reader *job)
{
    add(job, "job_memory_limit",
        leading_count(read_either(job, "memory.limit_in_bytes", "memory.max")));
    add(job, "job_memory_bytes",
        leading_count(read_either(job, "memory.usage_in_bytes", "memory.current")));
    const char *text = read_either(job, "memory.stat", "memory.stat");
    add(job, "job_cache_bytes",
        job->cgroup->is_version_1
            ? sum_after(text, "\ntotal_inactive_file ", "\ntotal_active_file ")
            : sum_after(text, "\ninactive_file ", "\nactive_file "));
    add(job, "job_oom_kills",
        count_after(read_either(job, "memory.oom_control", "memory.events"), "\noom_kill "));
    add(job, "job_memory_some_us",
        count_after(read_either(job, NULL, "memory.pressure"), "total="));
    add(job, "job_io_some_us", count_after(read_either(job, NULL, "io.pressure"), "total="));
    add(job, "job_tasks", leading_count(read_either(job, "pids.current", "pids.current")));
    add(job, "job_task_limit", leading_count(read_either(job, "pids.max", "pids.max")));
}

void add_job_columns(struct sample *sample, const struct job_cgroups *jobs,
                     struct kernel_files *files, struct top *top)
{
    for (const struct job_cgroup *cgroup = jobs->items; cgroup != jobs->items + jobs->count;
         cgroup++) {
        if (!cgroup->number)
            continue;
        char name[PATH_MAX];
        struct job_reader job = {
            sample, files, format_path(name, JOB_PREFIX "%llu", (unsigned long long)cgroup->number),
            cgroup};
        struct job_load load = top_job_load(top, name);
        add_limits(&job);
        add_cpu(&job, load.waited);
        add_holder_columns(sample, top, name, load.largest);
    }
}
