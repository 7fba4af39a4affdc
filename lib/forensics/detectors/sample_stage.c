#include "forensics/detectors/sample_stage.h"

#include "base/clock.h"
#include "detect/baseline/detect_stage.h"
#include "detect/peers/peer_stage.h"
#include "forensics/detectors/check_runs.h"
#include "forensics/detectors/score_runs.h"
#include "forensics/detectors/trace_stage.h"
#include "stream/stage_thread.h"

/* In the order in which they get a row, and are finished. */
enum { CHECKS, TRACES, USAGE, DETECTOR, PEERS, FED, DETECTOR_RUNS = FED, PEER_RUNS, STAGES };

struct fan_out {
    struct sink sink;
    const struct investigation *investigation;
    struct detect_options detecting;
    struct peer_options comparing;
    struct sink *stages[STAGES]; /* NULL where one does not run */
    bool has_jobs;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct fan_out *self = (struct fan_out *)sink;
    self->has_jobs = key_slots_of(schema).job != NOT_FOUND;
    return sink_header(self->stages[CHECKS], schema, err) < 0
               ? -1
               : sink_header(self->stages[TRACES], schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct fan_out *self = (struct fan_out *)sink;
    for (size_t i = 0; i < FED; i++)
        if (self->stages[i] &&
            (i != PEERS || (self->has_jobs && self->investigation->node_names.count > 1)) &&
            sink_row(self->stages[i], row, err) < 0)
            return -1;
    return 0;
}

static int finish(struct sink *sink, struct error *err)
{
    struct fan_out *self = (struct fan_out *)sink;
    for (size_t i = 0; i < STAGES; i++)
        if (self->stages[i] && sink_finish(self->stages[i], err) < 0)
            return -1;
    return 0;
}

static void release(struct sink *sink)
{
    struct fan_out *self = (struct fan_out *)sink;
    for (size_t i = 0; i < STAGES; i++)
        sink_free(self->stages[i]);
    free(self);
}

static struct sink *make_detector(const void *options, struct sink *next)
{
    struct error unused; /* only a state file can fail */
    return detect_stage_new(options, next, NULL, &unused);
}

static struct sink *make_peers(const void *options, struct sink *next)
{
    return peer_stage_new(options, next);
}

static void add_detectors(struct fan_out *self, struct investigation *investigation)
{
    const struct forensics_options *options = investigation->options;
    double leniency = USUAL_THRESHOLD / options->threshold;
    double false_alarms =
        fmin(fmax(USUAL_FALSE_ALARMS * leniency * leniency, USUAL_FALSE_ALARMS), 24);
    self->detecting = (struct detect_options){
        .steps.period = options->signals.period,
        .baseline = {.strictness = strictness_for(false_alarms), .accept_after = DAY_SECONDS},
        .explains_alarms_only = true,
        .reasons = MOST_BLAMED};
    self->comparing = (struct peer_options){.signals = options->signals, .reasons = MOST_BLAMED};
    struct sink **stages = self->stages;
    stages[DETECTOR_RUNS] = score_runs_new(investigation, BY_DETECTOR);
    stages[PEER_RUNS] = score_runs_new(investigation, BY_PEERS);
    stages[DETECTOR] = stage_thread_new(make_detector, &self->detecting, stages[DETECTOR_RUNS],
                                        options->threads > 1);
    stages[PEERS] =
        stage_thread_new(make_peers, &self->comparing, stages[PEER_RUNS], options->threads > 1);
}

struct sink *sample_stage_new(struct investigation *investigation, bool runs_detectors)
{
    struct fan_out *self = NEW(struct fan_out, 1);
    *self = (struct fan_out){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .investigation = investigation};
    const struct converter *converter;
    self->stages[CHECKS] = check_runs_new(investigation, &converter);
    self->stages[TRACES] = trace_stage_new(investigation, converter);
    if (investigation->options->job)
        self->stages[USAGE] = usage_stage_new(investigation, converter);
    if (runs_detectors)
        add_detectors(self, investigation);
    return &self->sink;
}
