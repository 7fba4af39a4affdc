#include "forensics/detectors/excursions.h"

#include "base/parallel.h"
#include "base/quantile.h"
#include "base/sort.h"
#include "forensics/analysis/contrast.h"
#include "frame/evidence.h"

enum { LEARNING_SAMPLES = 48, BLOCKS_A_LOG = 200, LONGEST_BLOCK = 15, MOST_ALIKE = 2 };

/* A metric is far out at this many spreads for each unit of --threshold. */
static const double spreads_a_threshold = 2.5;
/* An excursion lasts while the metric is this share of that far out. */
static const double lasting_share = 0.4;

/* A metric's medians over blocks of rows, and its usual level. */
struct blocks {
    const struct trace *trace;
    size_t length, count;
    double *medians, *spare;
    double low, high, spread;
};

struct run {
    size_t first, end;
    double peak; /* in spreads */
};

struct run_list {
    struct run *items;
    size_t count, capacity;
};

double warm_up_end(const struct trace *trace)
{
    return trace->times[0] + fmax(WARM_UP_SECONDS, 2 * LEARNING_SAMPLES * trace->period);
}

bool is_checked_metric(const struct investigation *investigation, size_t node, size_t metric)
{
    /* A source with this many known columns is a collector's, and so are its others. */
    enum { COLUMNS_OF_COLLECTOR = 10 };
    const struct traced_metric *traced = &investigation->metrics.items[metric];
    return traced->class == METRIC_SIGNAL ||
           (investigation->nodes[node].coverage &&
            (traced->class == METRIC_KNOWN ||
             investigation->metrics.known_columns[traced->source] >= COLUMNS_OF_COLLECTOR));
}

static size_t block_length(const struct forensics_options *options, const struct trace *trace)
{
    if (options->window_samples || options->window_seconds > 0)
        return max_size(options->window_samples,
                        (size_t)fmin(fmax(options->window_seconds / trace->period + 0.5, 1), 1e9));
    double length = fmin((double)trace->count / BLOCKS_A_LOG, fmax(60 / trace->period, 3));
    return (size_t)fmin(fmax(length, 1), LONGEST_BLOCK);
}

double block_seconds(const struct forensics_options *options, const struct trace *trace)
{
    return (double)block_length(options, trace) * trace->period;
}

static struct span span_of_blocks(const struct blocks *blocks, size_t first, size_t end)
{
    const struct trace *trace = blocks->trace;
    return (struct span){trace->times[first * blocks->length],
                         trace->times[min_size(end * blocks->length, trace->count) - 1] +
                             trace->period};
}

static void take_medians(struct blocks *blocks, const float *values)
{
    for (size_t block = 0; block < blocks->count; block++) {
        size_t count = 0, end = min_size((block + 1) * blocks->length, blocks->trace->count);
        for (size_t row = block * blocks->length; row < end; row++)
            if (!isnan(values[row]))
                blocks->spare[count++] = values[row];
        blocks->medians[block] =
            count == 1 ? blocks->spare[0] : median(blocks->spare, count, MEDIAN_LOW);
    }
}

/* Returns whether there are enough values. */
static bool find_level(struct blocks *blocks, const struct forensics_options *options,
                       size_t metric)
{
    double *usual = blocks->spare;
    size_t count = 0;
    for (size_t block = 0; block < blocks->count; block++) {
        struct span span = span_of_blocks(blocks, block, block + 1);
        if (!isnan(blocks->medians[block]) && span.start >= options->healthy.start &&
            span.start < options->healthy.end)
            usual[count++] = blocks->medians[block];
    }
    if (count < 3)
        return false;
    if (has_healthy_span(options)) {
        /* One reading at either end may be bogus, however short the span is. */
        size_t outliers = count < 8 ? 0 : max_size(count / 50, 1);
        blocks->low = order_statistic(usual, count, outliers);
        blocks->high = order_statistic(usual, count, count - 1 - outliers);
        blocks->spread = (blocks->high - blocks->low) / 8;
    } else {
        blocks->low = blocks->high = median(usual, count, MEDIAN_LOW);
        for (size_t i = 0; i < count; i++)
            usual[i] = fabs(usual[i] - blocks->low);
        blocks->spread = 1.5 * median(usual, count, MEDIAN_HIGH);
    }
    blocks->spread =
        fmax(blocks->spread, least_change(blocks->trace->series[metric], blocks->high) / 4);
    return blocks->spread > 0;
}

/* A run goes on over one block that falls short. */
static void find_runs(const struct blocks *blocks, double direction, double least,
                      struct run_list *runs)
{
    runs->count = 0;
    for (size_t block = 0; block < blocks->count; block++) {
        double distance = (direction > 0 ? blocks->medians[block] - blocks->high
                                         : blocks->low - blocks->medians[block]) /
                          blocks->spread;
        if (!(distance > least))
            continue;
        if (runs->count == 0 || block > runs->items[runs->count - 1].end + 1) {
            RESERVE(runs->items, runs->capacity, runs->count + 1);
            runs->items[runs->count++] = (struct run){.first = block};
        }
        struct run *run = &runs->items[runs->count - 1];
        run->end = block + 1;
        run->peak = fmax(run->peak, distance);
    }
}

static bool has_many_alike(const struct run_list *runs, const struct run *own)
{
    size_t alike = 0;
    for (size_t i = 0; i < runs->count && alike <= MOST_ALIKE; i++)
        alike += runs->items[i].peak > own->peak / 3;
    return alike > MOST_ALIKE;
}

struct excursion {
    struct span span; /* first, for compare_doubles */
    double strength;
    size_t metric;
};

struct excursion_list {
    struct excursion *items;
    size_t count, capacity;
};

/* The detector needs time to learn, and passes over a slight step in a constant. */
static bool is_beyond_detector(const struct trace *trace, size_t metric, struct span span)
{
    enum { SAMPLES_OF_A_STEP = 10 };
    if (span.start < warm_up_end(trace))
        return span_length(span) >= 3;
    return trace->series[metric]->is_steady &&
           span_length(span) >= SAMPLES_OF_A_STEP * trace->period;
}

static void add_excursions(const struct investigation *investigation, const struct blocks *blocks,
                           size_t metric, struct excursion_list *found)
{
    const struct forensics_options *options = investigation->options;
    double far = spreads_a_threshold * options->threshold;
    struct run_list runs = {0};
    for (int direction = -1; direction <= 1; direction += 2) {
        find_runs(blocks, direction, lasting_share * far, &runs);
        for (const struct run *run = runs.items; run != runs.items + runs.count; run++) {
            struct span span = span_of_blocks(blocks, run->first, run->end);
            bool counts = has_healthy_span(options)
                              ? shared_length(span, options->healthy) < span_length(span) / 2
                              : is_beyond_detector(blocks->trace, metric, span) &&
                                    !has_many_alike(&runs, run);
            if (run->peak < far || !counts)
                continue;
            RESERVE(found->items, found->capacity, found->count + 1);
            found->items[found->count++] = (struct excursion){span, run->peak / far, metric};
        }
    }
    free(runs.items);
}

static int by_start(const void *left, const void *right)
{
    const struct excursion *a = left, *b = right;
    return compare_doubles(a, b) ?: ORDER(a->metric, b->metric);
}

/* Excursions that overlap are one detection. */
static void add_detections(struct investigation *investigation, size_t node,
                           struct excursion_list *found, struct assessment assessment)
{
    if (found->count > 1)
        qsort(found->items, found->count, sizeof *found->items, by_start);
    struct detection *detection = NULL;
    for (const struct excursion *e = found->items; e != found->items + found->count; e++) {
        if (!detection || e->span.start > detection->span.end)
            detection =
                investigation_add_detection(investigation, node,
                                            (struct detection){.origin = BY_EXCURSION,
                                                               .assessment = assessment,
                                                               .span = e->span,
                                                               .verdict = VERDICT_ANOMALOUS});
        detection->span = span_union(detection->span, e->span);
        detection->strength = fmax(detection->strength, e->strength);
        detection->confidence = detection->strength / (detection->strength + 1);
    }
    free(found->items);
}

static void find_node_excursions(void *context, size_t node, unsigned worker)
{
    struct investigation *investigation = context;
    const struct trace *trace = trace_of(investigation, node);
    (void)worker;
    if (trace->count == 0)
        return;
    size_t length = min_size(block_length(investigation->options, trace), trace->count);
    size_t count = (trace->count + length - 1) / length;
    struct blocks blocks = {.trace = trace,
                            .length = length,
                            .count = count,
                            .medians = NEW(double, count),
                            .spare = NEW(double, max_size(count, length))};
    struct excursion_list unusual = {0}, phases = {0};
    for (size_t metric = 0; metric < trace->width; metric++) {
        const struct traced_metric *traced = &investigation->metrics.items[metric];
        bool is_checked = is_checked_metric(investigation, node, metric);
        /* The signals stand for the columns that they are made from. */
        if (!trace_values(trace, metric) ||
            (traced->signal ? !signal_may_be_reason(traced->signal) : is_checked))
            continue;
        take_medians(&blocks, trace_values(trace, metric));
        bool is_phase = is_checked && investigation->nodes[node].coverage &&
                        !has_healthy_span(investigation->options);
        if (find_level(&blocks, investigation->options, metric))
            add_excursions(investigation, &blocks, metric, is_phase ? &phases : &unusual);
    }
    add_detections(investigation, node, &unusual, ANOMALY_ASSESSMENT);
    add_detections(investigation, node, &phases, lowered_to_info(ANOMALY_ASSESSMENT));
    free(blocks.medians);
    free(blocks.spare);
}

void find_excursions(struct investigation *investigation)
{
    parallel_for(investigation->options->threads, investigation->node_names.count,
                 find_node_excursions, investigation);
}
