#include "forensics/analysis/narrative.h"

#include "forensics/output/words.h"

enum { LISTED_SERVICES = 3, ROWS_AROUND_REBOOT = 5 };

static double level_in(const float *values, size_t first, size_t end)
{
    double level = NAN;
    for (size_t row = first; row < end; row++)
        level = fmax(level, values[row]);
    return level;
}

/* Says what the node had before a reboot and not after it. */
static void add_losses(struct buf *to, const struct investigation *investigation, size_t node,
                       const struct detection *detection)
{
    static const char *const parts[][2] = {
        {"cpu.cores", "CPUs"}, {"gpu.count", "GPUs"}, {"mem.total", "of memory"}};
    const struct trace *trace = trace_of(investigation, node);
    size_t at = trace_rows(trace, detection->span).first, after = min_size(at + 1, trace->count);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t metric = names_find(&investigation->metrics.names, parts[i][0]);
        const float *values = trace_values(trace, metric);
        if (!values)
            continue;
        double had = level_in(values, at - min_size(at, ROWS_AROUND_REBOOT), at);
        double has = level_in(values, after, min_size(after + ROWS_AROUND_REBOOT, trace->count));
        if (!(had - has >= trace->series[metric]->least_change))
            continue;
        struct metric_unit unit = {.size = trace->series[metric]->unit.size};
        buf_add_text(to, ", and ");
        add_metric_amount(to, had - has, &unit);
        buf_add_text(to, " of its ");
        add_metric_amount(to, had, &unit);
        buf_add_format(to, " %s did not come back", parts[i][1]);
    }
}

static bool is_bare_state(const struct detection *detection)
{
    return detection->origin == BY_STATE && !detection->evidence;
}

/* Tells the services that took one level at one time together, the lead first. */
static void add_services(struct buf *to, const struct investigation *investigation,
                         const struct finding *finding, size_t first, bool *is_told)
{
    const struct detection *own = finding->members[first];
    size_t count = 0;
    for (int is_lead = 1; is_lead >= 0; is_lead--) {
        for (size_t i = first; i < finding->member_count; i++) {
            const struct detection *detection = finding->members[i];
            if (!is_bare_state(detection) || detection->span.start != own->span.start ||
                detection->state != own->state || (finding->members[i] == finding->lead) != is_lead)
                continue;
            if (count++ < LISTED_SERVICES)
                buf_add_format(to, "%s%s", count > 1 ? ", " : "", detection->culprit);
            is_told[i] = true;
        }
    }
    if (count > LISTED_SERVICES)
        buf_add_format(to, " and %zu more", count - LISTED_SERVICES);
    bool was_so = own->span.start <= investigation->extent.start;
    buf_add_format(to, " %s %s",
                   !was_so     ? "went"
                   : count > 1 ? "were already"
                               : "was already",
                   service_state_names[own->state]);
}

/* Where a member of a finding stands among those that say the same. */
struct repeat {
    size_t next; /* or NOT_FOUND */
    bool is_first;
};

static void add_repeat_key(struct buf *key, const struct detection *detection)
{
    bool is_checked = detection->origin == BY_CHECK;
    if (is_unnamed(detection))
        buf_add_text(key, "unnamed");
    else if (is_bare_state(detection))
        buf_add_format(key, "%d %s", detection->state, text_or(detection->culprit, ""));
    else
        buf_add_format(key, "%d %d %p\n%s\n%s\n%s", detection->origin, detection->state,
                       (const void *)detection->event, text_or(detection->verdict, ""),
                       text_or(is_checked ? detection->program : detection->culprit, ""),
                       text_or(is_checked ? detection->device : NULL, ""));
}

static struct repeat *find_repeats(const struct finding *finding)
{
    struct repeat *repeats = NEW(struct repeat, finding->member_count);
    size_t *latest = NEW(size_t, finding->member_count);
    struct names keys = {0};
    struct buf key = {0};
    for (size_t i = 0; i < finding->member_count; i++) {
        size_t known = keys.count;
        key.length = 0;
        add_repeat_key(&key, finding->members[i]);
        size_t number = names_add(&keys, buf_text(&key));
        repeats[i] = (struct repeat){NOT_FOUND, number == known};
        if (number < known)
            repeats[latest[number]].next = i;
        latest[number] = i;
    }
    buf_free(&key);
    names_free(&keys);
    free(latest);
    return repeats;
}

/* Marks the later detections that say the same, and returns how many there are in all. */
static size_t count_repeats(const struct finding *finding, const struct repeat *repeats,
                            size_t first, bool *is_told)
{
    size_t count = 1;
    for (size_t i = repeats[first].next; i != NOT_FOUND; i = repeats[i].next) {
        const struct detection *detection = finding->members[i];
        if (detection == finding->lead || detection->origin == BY_PEERS || is_bare_state(detection))
            continue;
        count += !is_unnamed(detection);
        is_told[i] = true;
    }
    return count;
}

/* What is unusual during a named fault is its symptom, which the reasons show. */
static bool is_worth_telling(const struct investigation *investigation,
                             const struct finding *finding, size_t at, bool is_first)
{
    const struct detection *detection = finding->members[at], *lead = finding->lead;
    if (detection->origin == BY_STATE && detection->state == STATE_UNKNOWN)
        return false;
    if (is_bare_state(detection) && detection != lead && !is_first)
        return false;
    return detection == lead || !is_unnamed(detection) || detection->origin == BY_PEERS ||
           (!is_unnamed(lead) &&
            detection->span.start <
                finding->span.start - node_tolerance(investigation, finding->node));
}

static void write_narrative(struct investigation *investigation, struct finding *finding)
{
    const struct detection *lead = finding->lead;
    bool *is_told = NEW(bool, finding->member_count);
    struct repeat *repeats = find_repeats(finding);
    struct buf text = {0};
    for (size_t i = 0; i < finding->member_count; i++) {
        const struct detection *detection = finding->members[i];
        if (is_told[i] || !is_worth_telling(investigation, finding, i, repeats[i].is_first))
            continue;
        if (detection->origin == BY_CHECK && detection->verdict != finding->verdict &&
            lead->origin == BY_MODEL)
            buf_add_format(&text, "%s: ", detection->verdict);
        if (is_bare_state(detection))
            add_services(&text, investigation, finding, i, is_told);
        else if (detection->origin == BY_OPERATOR &&
                 detection->span.start <= investigation->extent.start)
            buf_add_text(&text, "The node was already drained");
        else
            add_detection_words(&text, investigation, finding->node, detection, 2);
        if (same_text(detection->verdict, "reboot"))
            add_losses(&text, investigation, finding->node, detection);
        size_t count = count_repeats(finding, repeats, i, is_told);
        if (count > 1)
            buf_add_format(&text, " (%zu times)", count);
        bool holds_lead = detection == lead || (is_bare_state(detection) && is_bare_state(lead) &&
                                                detection->span.start == lead->span.start &&
                                                detection->state == lead->state);
        RESIZE(finding->narrative, finding->narrative_length + 1);
        finding->narrative[finding->narrative_length] = (struct narrative_line){
            detection->span.start, text_or(investigation_text(investigation, buf_text(&text)), ""),
            finding->narrative_length == 0 || holds_lead || detection->origin == BY_OPERATOR,
            holds_lead};
        finding->narrative_length++;
        text.length = 0;
    }
    buf_free(&text);
    free(is_told);
    free(repeats);
}

static void add_reason(const struct metric_table *metrics, struct finding *finding,
                       const struct difference *reason)
{
    const struct quantity *signal = metrics->items[reason->metric].signal;
    /* A signal already says in words what its collector's column would. */
    if (metrics->items[reason->metric].class == METRIC_KNOWN && finding->reason_count > 0 &&
        metrics->items[finding->reasons[0].metric].signal)
        return;
    for (size_t i = 0; i < finding->reason_count; i++) {
        const struct quantity *other = metrics->items[finding->reasons[i].metric].signal;
        if (finding->reasons[i].metric == reason->metric || are_of_signal_family(signal, other))
            return;
    }
    if (finding->reason_count < MOST_RANKED)
        finding->reasons[finding->reason_count++] = *reason;
}

/* The first reason of each named fault goes before the lead's lesser ones. */
static void choose_reasons(const struct investigation *investigation, struct finding *finding)
{
    const struct detection *lead = finding->lead;
    for (int is_lead = 1; is_lead >= 0; is_lead--) {
        for (size_t i = 0; i < finding->member_count; i++) {
            const struct detection *detection = finding->members[i];
            bool leads =
                lead->origin == BY_MODEL ? detection->origin == BY_CHECK : detection == lead;
            if (leads == is_lead && detection->reason_count > 0 && detection->is_shown_by_first)
                add_reason(&investigation->metrics, finding, &detection->reasons[0]);
        }
    }
    for (size_t i = 0; i < lead->reason_count; i++)
        add_reason(&investigation->metrics, finding, &lead->reasons[i]);
}

/* Returns the job that the finding's start overlaps most, of this name if one is given. */
static const struct job_span *job_at_onset(const struct investigation *investigation,
                                           const struct finding *finding, const char *id)
{
    struct span onset = {finding->span.start,
                         finding->span.start + fmax(span_length(finding->span) / 2, 1e-3)};
    const struct job_span *best = NULL;
    struct timed_jobs near = jobs_near(&investigation->jobs, finding->node, onset);
    for (const struct timed_job *at = near.first; at < near.end; at++)
        if (shared_length(at->job->span, onset) >= 0 && (!id || same_text(at->job->id, id)) &&
            (!best || shared_length(at->job->span, onset) > shared_length(best->span, onset)))
            best = at->job;
    return best;
}

static void name_job(struct investigation *investigation, struct finding *finding)
{
    const struct job_record *asked = investigation->options->job;
    const struct job_span *job =
        job_at_onset(investigation, finding, asked ? asked->id : finding->lead->job);
    finding->job = job ? job->id : finding->lead->job;
    finding->user = text_or(job ? job->user : NULL, finding->lead->user);
    if (!job)
        return;
    char *words = mem_format("%s was running%s%s", job->title, job->ending ? ", and " : "",
                             text_or(job->ending, ""));
    finding->job_words = investigation_text(investigation, words);
    free(words);
}

void narrate(struct investigation *investigation, struct finding *finding)
{
    write_narrative(investigation, finding);
    choose_reasons(investigation, finding);
    name_job(investigation, finding);
}
