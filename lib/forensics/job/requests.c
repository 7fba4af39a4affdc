#include "forensics/job/requests.h"

#include "text/units.h"

/* Below the first share a request is too large, and above the second too tight. */
static const double loose = 0.5, tight = 0.9, headroom = 1.25;
/* Half of the CPUs idle under a job that runs one thread on each core. */
static const double wasteful = 0.25;
/* A shorter job is mostly its start, and Slurm samples it too seldom. */
static const double shortest_judged = 60;

/* The sums of the nodes that have samples of the job alone, scaled up to all its nodes. */
static struct job_efficiency sampled_use(const struct investigation *investigation)
{
    const struct job_record *job = investigation->options->job;
    struct job_efficiency sum = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, false};
    double nodes = 0, all = (double)job->nodes.count;
    for (size_t i = 0; i < investigation->usage.count; i++) {
        const struct node_usage *own = &investigation->usage.nodes[i];
        bool is_alone = !shares_node(investigation, own->node, own->span) &&
                        !(job->cpus / all < own->cores / 2);
        double gpus = usage_mean(own, GPU_BUSY);
        if (!own->is_of_cgroup && !is_alone)
            continue;
        nodes++;
        sum.is_of_nodes |= !own->is_of_cgroup;
        sum.cores = combine(COMBINE_SUM, sum.cores, usage_mean(own, CORES));
        sum.cpus = combine(COMBINE_SUM, sum.cpus, own->cores);
        sum.peak = combine(COMBINE_SUM, sum.peak, own->peak_memory);
        sum.memory = combine(COMBINE_SUM, sum.memory, own->memory);
        sum.node_memory = own->is_of_cgroup ? sum.node_memory : own->memory;
        sum.peak_a_node = fmax(sum.peak_a_node, own->peak_memory);
        sum.gpu_busy = combine(COMBINE_SUM, sum.gpu_busy, gpus);
        if (!isnan(gpus)) {
            sum.gpus = combine(COMBINE_SUM, sum.gpus, __builtin_popcountll(own->held_gpus));
            sum.busy_gpus =
                combine(COMBINE_SUM, sum.busy_gpus, __builtin_popcountll(own->busy_gpus));
        }
    }
    double *amounts[] = {&sum.cores,    &sum.cpus, &sum.peak,     &sum.memory,
                         &sum.gpu_busy, &sum.gpus, &sum.busy_gpus};
    for (size_t i = 0; i < COUNT_OF(amounts) && nodes > 0; i++)
        *amounts[i] *= all / nodes;
    return sum;
}

static double known_or(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

struct job_efficiency job_efficiency(const struct investigation *investigation)
{
    const struct job_record *job = investigation->options->job;
    struct job_efficiency use = sampled_use(investigation);
    use.seconds = known_or(job->span.end, investigation->extent.end) - job->span.start;
    /* Slurm counts a process's time when its parent reaps it, so it misses those that it kills. */
    double counted =
        isnan(job->span.end) || !(use.seconds > 0) ? NAN : job->cpu_seconds / use.seconds;
    bool was_cut_short = job->programs.count == 0 && !job_has_state(job, "COMPLETED") &&
                         !job_has_state(job, "FAILED");
    bool trusts_samples = (was_cut_short || !use.is_of_nodes) && use.cores > 1.5 * counted &&
                          use.seconds > shortest_judged;
    bool lacks_count = isnan(counted) || trusts_samples || (was_cut_short && counted < 0.01);
    use.cores = lacks_count ? use.cores : counted;
    if (job->peak_memory > 0 && (use.is_of_nodes || !(use.peak > 1.5 * job->peak_memory))) {
        use.peak = job->peak_memory;
        use.peak_a_node = job->peak_memory_a_node;
    }
    use.is_of_nodes &=
        (lacks_count && !isnan(use.cores)) || (!(job->peak_memory > 0) && !isnan(use.peak));
    use.cpus = known_or(job->cpus, use.cpus);
    use.memory = known_or(job->memory, use.memory);
    use.gpus = known_or(job->gpus, use.gpus);
    use.gpu_busy = use.gpus > 0 ? fmin(use.gpu_busy / use.gpus, 1) : NAN;
    return use;
}

static void add_part(struct buf *to, double used, double had, const char *noun)
{
    add_rounded_number(to, used < 10 ? round(10 * used) / 10 : round(used));
    buf_add_text(to, " of its ");
    add_rounded_number(to, had);
    buf_add_format(to, " %s%s", noun, had == 1 ? "" : "s");
}

bool add_waste(struct buf *to, const struct job_efficiency *use)
{
    if (!(use->seconds >= shortest_judged))
        return false;
    if (use->gpus > 0 && use->busy_gpus <= loose * use->gpus)
        add_part(to, use->busy_gpus, use->gpus, "GPU");
    else if (!(use->gpu_busy > wasteful) && use->cores <= wasteful * use->cpus && use->cpus > 1)
        add_part(to, use->cores, use->cpus, "CPU");
    else
        return false;
    return true;
}

static void add_share(struct buf *to, double used, double had)
{
    if (had > 0)
        buf_add_format(to, " (%.0f%%)", 100 * used / had);
}

static void add_cpus(struct buf *to, const struct job_record *job, const struct job_efficiency *use,
                     bool advises)
{
    buf_add_text(to, "CPUs: ");
    if (use->cpus > 0)
        add_part(to, use->cores, use->cpus, "CPU");
    else
        add_rounded_number(to, use->cores);
    buf_add_text(to, " busy on average");
    add_share(to, use->cores, use->cpus);
    double needed = fmax(ceil(use->cores - 0.1), 1);
    if (advises && use->cores < 0.9 * loose * job->cpus && needed < job->cpus &&
        !(use->gpu_busy > wasteful))
        buf_add_format(to, ". Ask for %.0f, or make it use them all", needed);
}

static void add_memory_request(struct buf *to, double bytes)
{
    if (bytes < 0x1p30)
        buf_add_format(to, "--mem=%.0fM", 100 * ceil(bytes / 0x1p20 / 100));
    else
        buf_add_format(to, "--mem=%.0fG", ceil(bytes / 0x1p30));
}

static void add_memory(struct buf *to, const struct job_record *job,
                       const struct job_efficiency *use, bool advises)
{
    buf_add_text(to, "Memory: ");
    add_rounded_bytes(to, use->peak);
    buf_add_text(to, " at its peak");
    if (use->memory > 0) {
        buf_add_text(to, ", of ");
        add_rounded_bytes(to, use->memory);
    }
    add_share(to, use->peak, use->memory);
    double had = job->memory / (double)job->nodes.count, needed = headroom * use->peak_a_node;
    if (job_has_state(job, "OUT_OF_MEMORY") && advises && 2 * had > use->node_memory) {
        buf_add_text(to, ". Unless it leaks, it needs more nodes or larger ones");
    } else if (job_has_state(job, "OUT_OF_MEMORY") && had > 0 && advises) {
        buf_add_text(to, ". Unless it leaks, try ");
        add_memory_request(to, 2 * had);
    } else if (advises && (use->peak_a_node > tight * had ||
                           (use->peak_a_node < loose * had && had - needed > 0x1p27))) {
        buf_add_text(to, ". Ask for ");
        add_memory_request(to, fmin(needed, use->node_memory));
    }
}

static void add_gpus(struct buf *to, const struct job_record *job, const struct job_efficiency *use,
                     bool advises)
{
    buf_add_text(to, "GPUs: ");
    add_part(to, use->busy_gpus, use->gpus, "GPU");
    buf_add_format(to, " at work, and %.0f%% busy on average", 100 * use->gpu_busy);
    if (advises && use->busy_gpus < job->gpus)
        buf_add_format(to,
                       use->busy_gpus > 0 ? ". Ask for --gpus=%.0f"
                                          : ". Ask for none, or check that it finds them",
                       ceil(use->busy_gpus));
}

static void add_time(struct buf *to, const struct job_record *job, const struct job_efficiency *use,
                     bool advises)
{
    enum { STEP_MINUTES = 5 };
    buf_add_text(to, "Time: ");
    add_rounded_duration(to, use->seconds);
    buf_add_text(to, " of ");
    add_rounded_duration(to, job->time_limit);
    add_share(to, use->seconds, job->time_limit);
    double minutes = STEP_MINUTES * ceil(1.5 * use->seconds / 60 / STEP_MINUTES);
    struct buf waste = {0};
    bool needs_more = job_has_state(job, "TIMEOUT") && !add_waste(&waste, use),
         needs_less = job_has_state(job, "COMPLETED") && use->seconds < loose * job->time_limit &&
                      60 * minutes < job->time_limit;
    if (advises && (needs_more || needs_less))
        buf_add_format(to, ". %s --time=%.0f:%02.0f:00", needs_more ? "Try" : "Ask for",
                       floor(minutes / 60), fmod(minutes, 60));
    buf_free(&waste);
}

void list_use(struct document *document, const struct job_record *job,
              const struct job_efficiency *use, bool ran_its_course)
{
    const struct {
        void (*add)(struct buf *, const struct job_record *, const struct job_efficiency *, bool);
        double known;
    } lines[] = {{add_cpus, use->cores},
                 {add_memory, use->peak},
                 {add_gpus, use->gpu_busy + use->busy_gpus},
                 {add_time, use->seconds + job->time_limit}};
    bool advises =
        ran_its_course && (use->seconds >= shortest_judged || job_has_state(job, "OUT_OF_MEMORY"));
    struct list *list = document_add_list(
        document, use->is_of_nodes ? "What it used, by its nodes' samples" : "What it used",
        "not known, for lack of samples and of sacct's TotalCPU and MaxRSS");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (isnan(lines[i].known))
            continue;
        struct buf line = {0};
        lines[i].add(&line, job, use, advises && job->programs.count == 0);
        buf_add_char(&line, '.');
        list_add_item(list, document_keep(document, &line), 0);
    }
}
