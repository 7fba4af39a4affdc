#include "sampler/sampler.h"

#include "base/clock.h"
#include "sampler/file_systems.h"
#include "sampler/gpus.h"
#include "sampler/hardware.h"
#include "sampler/jobs.h"
#include "sampler/ldms_columns.h"
#include "sampler/node_columns.h"
#include "sampler/top.h"

struct proc_sampler {
    struct proc_options options;
    struct kernel_files files;
    struct sample sample;
    struct file_systems *file_systems;
    struct hardware *hardware;
    struct gpus *gpus;
    struct top *top;
    struct job_cgroups jobs;
};

struct proc_sampler *proc_sampler_new(const struct proc_options *options)
{
    struct proc_sampler *sampler = NEW(struct proc_sampler, 1);
    sampler->options = *options;
    sampler->files = (struct kernel_files){.proc = options->proc, .sys = options->sys};
    if (options->all) {
        sampler->file_systems = file_systems_new(options->proc);
        sampler->hardware = hardware_new(options->sys);
        sampler->top = top_new(options->proc, options->sys, &sampler->jobs);
        sampler->gpus = gpus_new();
    }
    return sampler;
}

void proc_sampler_free(struct proc_sampler *sampler)
{
    if (sampler->options.all) {
        file_systems_free(sampler->file_systems);
        hardware_free(sampler->hardware);
        gpus_free(sampler->gpus);
        top_free(sampler->top);
    }
    job_cgroups_free(&sampler->jobs);
    buf_free(&sampler->files.text);
    sample_free(&sampler->sample);
    free(sampler);
}

/* Returns the node's only job, or NULL. Rates go by the uptime, which never steps, and which the
 * start times of processes go by too. */
static const char *add_other_columns(struct proc_sampler *sampler)
{
    struct sample *sample = &sampler->sample;
    struct node_totals totals = {.uptime =
                                     leading_number(read_proc_file(&sampler->files, "uptime")),
                                 .forks = sample_find(sample, "processes::procstat"),
                                 .switches = sample_find(sample, "context_switches::procstat")};
    sample_add_number(sample, NULL, "uptime_seconds", "kernel", totals.uptime);
    if (isnan(totals.uptime))
        totals.uptime = seconds_on_clock(CLOCK_BOOTTIME);
    add_node_columns(sample, &sampler->files);
    totals.tmpfs_bytes = add_file_system_columns(sample, sampler->file_systems, totals.uptime);
    add_hardware_columns(sample, sampler->hardware, totals.uptime);
    job_cgroups_update(&sampler->jobs, &sampler->files, totals.uptime);
    /* A mount that has just hung has taken some time. */
    totals.uptime = fmax(totals.uptime, leading_number(read_proc_file(&sampler->files, "uptime")));
    const char *job = add_top_columns(sample, sampler->top, totals);
    add_job_columns(sample, &sampler->jobs, &sampler->files, sampler->top);
    add_gpu_columns(sample, sampler->gpus, sampler->top);
    if (sampler->options.usage)
        add_top_usage(sample, sampler->top);
    return job;
}

int proc_sample(struct proc_sampler *sampler, double time, struct row *row, struct error *err)
{
    struct sample *sample = &sampler->sample;
    sample_clear(sample);
    sample_add_key(sample, "time", (struct field){NULL, time});
    sample_add_key(sample, "node", (struct field){sampler->options.node, NAN});
    size_t job_slot = sample->field_count;
    if (sampler->options.all)
        sample_add_key(sample, "job", MISSING_FIELD);
    if (add_ldms_columns(sample, &sampler->files, err) < 0)
        return -1;
    if (sampler->options.all) {
        const char *job = add_other_columns(sampler);
        sample->fields[job_slot].text = job;
    }
    return sample_finish(sample, row, err) < 0 ? fail_at(err, "%s", sampler->options.proc) : 0;
}
