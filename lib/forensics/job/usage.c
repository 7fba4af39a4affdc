#include "forensics/job/usage.h"

#include "forensics/investigation.h"
#include "text/hostname.h"

/* A GPU that is busier than this is in use. */
static const double least_gpu_busy = 0.05;

enum signal {
    BUSY,
    NODE_CORES,
    ANON,
    AVAILABLE,
    TOTAL,
    JOBS,
    GPU,
    JOB_CORES,
    JOB_CPUS,
    JOB_BYTES,
    JOB_CACHE,
    JOB_LIMIT,
    SIGNALS
};

static const char *const signal_names[SIGNALS] = {
    "cpu.busy", "cpu.cores", "mem.anon", "mem.available",  "mem.total",     "node.jobs",
    "gpu.busy", "job.cores", "job.cpus", "raw.job_memory", "raw.job_cache", "job.memory_limit"};

static bool is_listed(const struct job_record *job, const char *name)
{
    bool is_found = job->nodes.count == 0 || names_find(&job->nodes, name) != NOT_FOUND ||
                    (!*name && job->nodes.count == 1);
    for (size_t i = 0; i < job->nodes.count && !is_found; i++)
        is_found = name_one_host(job->nodes.items[i], name);
    return is_found;
}

static struct node_usage no_usage(struct usage_step *steps)
{
    return (struct node_usage){
        .span = {NAN, NAN}, .steps = steps, .peak_memory = NAN, .cores = NAN, .memory = NAN};
}

static struct node_usage *usage_of(const struct usage_meter *meter, struct metered_node *node,
                                   const char *name)
{
    if (node->usage || node->is_unlisted)
        return node->usage;
    node->is_unlisted = !is_listed(meter->job, text_or(name, ""));
    if (!node->is_unlisted)
        *(node->usage = NEW(struct node_usage, 1)) = no_usage(NEW(struct usage_step, USAGE_STEPS));
    return node->usage;
}

static void add_step(struct usage_step *to, const struct usage_step *step)
{
    to->samples += step->samples;
    to->time += (step->time - to->time) * step->samples / to->samples;
    for (enum resource i = 0; i < RESOURCES; i++) {
        to->sums[i] += step->sums[i];
        to->counts[i] += step->counts[i];
    }
}

static void halve_steps(struct node_usage *usage)
{
    for (size_t i = 0; i < USAGE_STEPS / 2; i++) {
        struct usage_step both = usage->steps[2 * i];
        add_step(&both, &usage->steps[2 * i + 1]);
        usage->steps[i] = both;
    }
    usage->step_count = USAGE_STEPS / 2;
    usage->step_seconds = span_length(usage->span) / (USAGE_STEPS / 2.0);
}

static void add_sample(struct node_usage *usage, double time, const double values[RESOURCES])
{
    struct usage_step step = {.time = time, .samples = 1};
    for (enum resource i = 0; i < RESOURCES; i++) {
        step.counts[i] = !isnan(values[i]);
        step.sums[i] = isnan(values[i]) ? 0 : values[i];
    }
    usage->span = span_union(usage->span, (struct span){time, time});
    size_t count = usage->step_count;
    if (count > 0 && 2 * (time - usage->steps[count - 1].time) < usage->step_seconds) {
        add_step(&usage->steps[count - 1], &step);
        return;
    }
    if (usage->step_count == USAGE_STEPS)
        halve_steps(usage);
    usage->steps[usage->step_count++] = step;
}

/* A GPU is the job's if its holder is, or if nothing tells of holders. */
static double gpus_busy(const struct usage_meter *meter, struct node_usage *usage,
                        const struct row *row, const struct signals *signals, size_t lane)
{
    const struct converter *converter = signals->converter;
    const struct names *devices = &converter->devices[OF_GPU].names;
    double sum = NAN;
    for (size_t i = 0; i < min_size(converter_devices(converter, meter->signals[GPU]), 64); i++) {
        double busy = signal_lanes(signals, meter->signals[GPU], i)[lane];
        size_t held =
            i < devices->count ? names_find(&meter->holders.devices, devices->items[i]) : NOT_FOUND;
        const struct column *user = held == NOT_FOUND ? NULL : meter->holders.of[held][LEADER_USER];
        if (isnan(busy))
            continue;
        sum = fmax(sum, 0);
        /* The privacy stage has left a user only to the job's own processes. */
        if (user && !(column_is_field(user) && row_text(row, user->slot)))
            continue;
        sum += busy;
        usage->held_gpus |= UINT64_C(1) << i;
        usage->busy_gpus |= (uint64_t)(busy > least_gpu_busy) << i;
    }
    return sum;
}

void usage_meter_bind(struct usage_meter *meter, const struct schema *schema)
{
    meter->keys = key_slots_of(schema);
    holder_columns_bind(&meter->holders, schema);
}

/* The only cgroup that the privacy stage has left is the job's. */
void usage_meter_take(const struct usage_meter *meter, struct metered_node *node,
                      const struct row *row, const struct signals *signals, size_t lane)
{
    const struct job_record *job = meter->job;
    double time = row_span(row, &meter->keys).start, of[SIGNALS];
    struct node_usage *usage = time < job->span.start || time > job->span.end ||
                                       (time == job->span.end && is_accounted(job)) || isnan(time)
                                   ? NULL
                                   : usage_of(meter, node, row_text(row, meter->keys.node));
    if (!usage || time <= usage->span.end)
        return;
    for (enum signal i = 0; i < SIGNALS; i++)
        of[i] = signal_combined(signals, meter->signals[i], lane);
    if (!usage->is_of_cgroup && (!isnan(of[JOB_BYTES]) || !isnan(of[JOB_CORES]))) {
        *usage = no_usage(usage->steps);
        usage->is_of_cgroup = true;
    }
    double values[RESOURCES] = {of[JOB_CORES], of[JOB_BYTES] - fmax(of[JOB_CACHE], 0),
                                gpus_busy(meter, usage, row, signals, lane)};
    if (!usage->is_of_cgroup) {
        /* A rate at the job's first instant is of the time before it. */
        values[CORES] = time > job->span.start ? of[BUSY] * of[NODE_CORES] : NAN;
        values[MEMORY] = (isnan(of[ANON]) ? 1 - of[AVAILABLE] : of[ANON]) * of[TOTAL];
    }
    usage->cores = fmax(usage->cores, of[usage->is_of_cgroup ? JOB_CPUS : NODE_CORES]);
    usage->memory = fmax(usage->memory, of[usage->is_of_cgroup ? JOB_LIMIT : TOTAL]);
    usage->peak_memory = fmax(usage->peak_memory, values[MEMORY]);
    usage->has_met_others |= of[JOBS] > 1;
    add_sample(usage, time, values);
}

void usage_meter_init(struct usage_meter *meter, const struct job_record *job)
{
    *meter = (struct usage_meter){job, .signals = NEW(size_t, SIGNALS)};
    for (enum signal i = 0; i < SIGNALS; i++)
        meter->signals[i] = quantity_find(signal_names[i]);
}

void usage_meter_free(struct usage_meter *meter)
{
    holder_columns_free(&meter->holders);
    free(meter->signals);
}

void metered_node_free(struct metered_node *node)
{
    if (node->usage)
        free(node->usage->steps);
    free(node->usage);
}

void job_usage_add(struct job_usage *usage, struct metered_node *node, size_t number)
{
    if (!node->usage)
        return;
    node->usage->node = number;
    RESERVE(usage->nodes, usage->capacity, usage->count + 1)[usage->count] = *node->usage;
    usage->count++;
    node->usage->steps = NULL;
}

void job_usage_free(struct job_usage *usage)
{
    for (size_t i = 0; i < usage->count; i++)
        free(usage->nodes[i].steps);
    free(usage->nodes);
}

double usage_mean(const struct node_usage *usage, enum resource resource)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < usage->step_count; i++) {
        sum += usage->steps[i].sums[resource];
        count += usage->steps[i].counts[resource];
    }
    return count > 0 ? sum / count : NAN;
}

struct span span_on_node(const struct investigation *investigation, size_t node)
{
    const struct job_record *job = investigation->options->job;
    struct span span = {NAN, NAN};
    if (job->nodes.count > 0) {
        if (is_listed(job, investigation->nodes[node].name))
            span = (struct span){job->span.start, isnan(job->span.end) ? INFINITY : job->span.end};
        return span;
    }
    struct timed_jobs all =
        jobs_near(&investigation->jobs, node, (struct span){-INFINITY, INFINITY});
    for (const struct timed_job *at = all.first; at < all.end; at++)
        if (same_text(at->job->id, job->id))
            span = span_union(span, at->job->span);
    return span;
}

struct span span_of_job(const struct investigation *investigation)
{
    struct span all = investigation->options->job->span;
    for (size_t node = 0; node < investigation->node_names.count; node++)
        all = span_union(all, span_on_node(investigation, node));
    return all;
}

bool shares_node(const struct investigation *investigation, size_t node, struct span span)
{
    struct span own = span_on_node(investigation, node);
    double slack = node_tolerance(investigation, node);
    struct timed_jobs near = jobs_near(&investigation->jobs, node, span);
    for (const struct timed_job *at = near.first; at < near.end; at++)
        if (!may_tell_of_job(investigation->options, at->job->id) &&
            shared_length(at->job->span, span) >= 0 &&
            shared_length(at->job->span, own) > fmin(slack, span_length(own) / 2))
            return true;
    for (size_t i = 0; i < investigation->usage.count; i++)
        if (investigation->usage.nodes[i].node == node)
            return investigation->usage.nodes[i].has_met_others;
    return false;
}
