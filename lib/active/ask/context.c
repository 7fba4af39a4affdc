#include "active/ask/context.h"

#include "base/quantile.h"
#include "stream/reader.h"

enum health { LABELLED_HEALTHY, CHECKED_HEALTHY, UNLABELLED, NOT_HEALTHY };

/* Loads that differ by less than this share of the CPUs are alike. */
static const double like_load = 0.15;

struct known_window {
    struct place place;
    const char *app;
    enum health health;
    double load;
};

struct context_reader {
    struct sink sink;
    struct sink *surveying;
    struct context *context;
    struct question *questions;
    size_t count;
    const struct label_file *label_file;
    struct normal_class *normal;
};

static int add_to_question(struct question *question, const struct row *row, struct place place,
                           struct error *err)
{
    static const char *const run_keys[] = {"run", "app", "input"};
    for (size_t i = 0; i < COUNT_OF(run_keys); i++) {
        const char *asked = row_key(question->query, run_keys[i]), *own = row_key(row, run_keys[i]);
        if (asked && own && strcmp(asked, own) != 0)
            return fail(err,
                        "an answer for %s %s would also label %s; query --by job, or add --by node",
                        run_keys[i], asked, own);
    }
    if (question->place.node == NOT_FOUND && span_length(place.span) > 0) {
        question->place = place;
        question->window = span_length(place.span);
    } else if (question->place.node == place.node) {
        question->place.span = span_union(question->place.span, place.span);
    }
    return 0;
}

/* A stretch may be too short to hold any whole window. */
static bool holds_middle(struct scope asked, const struct scope *window)
{
    double middle = asked.start / 2 + asked.end / 2;
    asked.start = window->start;
    asked.end = window->end;
    return middle >= window->start && middle < window->end && scope_covers(&asked, window);
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    return sink_header(((struct context_reader *)sink)->surveying, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct context_reader *reader = (struct context_reader *)sink;
    struct context *context = reader->context;
    struct investigation *investigation = &context->survey.investigation;
    const char *label = label_file_value(reader->label_file, row, "label");
    label = same_text(label, LABEL_SKIP) ? NULL : label;
    normal_class_observe(reader->normal, label);
    struct scope window = scope_of(row);
    struct place place = {investigation_node(investigation, window.node),
                          {window.start, window.end}};
    RESERVE(context->windows, context->capacity, context->count + 1);
    context->windows[context->count++] =
        (struct known_window){place, investigation_text(investigation, row_key(row, "app")),
                              !label                                   ? UNLABELLED
                              : normal_class_is(reader->normal, label) ? LABELLED_HEALTHY
                                                                       : NOT_HEALTHY,
                              NAN};
    for (struct question *q = reader->questions; q < reader->questions + reader->count; q++) {
        struct scope asked = scope_of(q->query);
        bool is_own = scope_covers(&asked, &window) ||
                      (q->place.node == NOT_FOUND && asked.node && holds_middle(asked, &window));
        if (is_own && add_to_question(q, row, place, err) < 0)
            return -1;
    }
    return sink_row(reader->surveying, row, err);
}

double context_level(const struct context *context, struct place place, size_t metric)
{
    enum { MOST_SAMPLES = 101 };
    if (place.node == NOT_FOUND)
        return NAN;
    const struct trace *trace = trace_of(&context->survey.investigation, place.node);
    const float *values = trace_values(trace, metric);
    double early = trace->period / 2, samples[MOST_SAMPLES];
    struct rows rows =
        trace_rows(trace, (struct span){place.span.start - early, place.span.end - early});
    /* A span that falls between two samples belongs to the one before. */
    if (rows.first == rows.end && rows.first > 0 &&
        trace->times[rows.first - 1] + trace->period > place.span.start)
        rows.first--;
    size_t count = 0, stride = (rows.end - rows.first) / MOST_SAMPLES + 1;
    for (size_t row = rows.first; values && row < rows.end; row += stride)
        if (!isnan(values[row]))
            samples[count++] = values[row];
    return median(samples, count, MEDIAN_MEAN);
}

static double load_at(const struct context *context, struct place place)
{
    return context_level(context, place,
                         names_find(&context->survey.investigation.metrics.names, "cpu.busy"));
}

static bool passes_checks(const struct investigation *investigation, struct place place)
{
    FOR_EACH_DETECTION(detection, &investigation->nodes[place.node].detections)
        if (spans_overlap(detection->span, place.span))
            return false;
    return investigation->nodes[place.node].coverage != NULL;
}

int context_read(struct context *context, const char *path, struct question *questions,
                 size_t count, const struct label_file *label_file, struct normal_class *normal,
                 struct error *err)
{
    static const struct read_options plain;
    struct context_reader reader = {.sink = {.header = take_header, .row = take_row},
                                    .surveying = survey_stage_new(&context->survey, false, err),
                                    .context = context,
                                    .questions = questions,
                                    .count = count,
                                    .label_file = label_file,
                                    .normal = normal};
    bool is_read = reader.surveying && read_file_into(path, &plain, &reader.sink, err) == 0 &&
                   sink_finish(reader.surveying, err) == 0;
    sink_free(reader.surveying);
    for (struct question *q = questions; q < questions + count; q++) {
        struct scope asked = scope_of(q->query);
        if (isfinite(asked.end - asked.start))
            q->place.span = (struct span){asked.start, asked.end};
    }
    for (struct known_window *w = context->windows;
         is_read && w < context->windows + context->count; w++) {
        if (w->health == UNLABELLED && passes_checks(&context->survey.investigation, w->place))
            w->health = CHECKED_HEALTHY;
        if (w->health <= CHECKED_HEALTHY)
            w->load = load_at(context, w->place);
    }
    return is_read ? 0 : -1;
}

static bool may_stand_beside(const struct known_window *window, struct place asked)
{
    return window->health <= CHECKED_HEALTHY &&
           !(window->place.node == asked.node && spans_overlap(window->place.span, asked.span));
}

/* The load counts most, then a label, the application, the node, and the time. */
static double distance_to(const struct known_window *window, const struct question *question,
                          double load)
{
    const double long_time = 1e10;
    double rank = 8 * fmax(0, floor(fabs(window->load - load) / like_load)) + 4 * window->health +
                  2 * !same_text(window->app, row_key(question->query, "app")) +
                  (window->place.node != question->place.node);
    return rank * long_time +
           fmin(fabs(window->place.span.start - question->place.span.start), long_time - 1);
}

/* Adds the windows on one side of the chosen one, while they go on and are as healthy. */
static void widen(struct place *found, const struct context *context, size_t chosen, int direction,
                  struct place asked)
{
    const struct known_window *first = &context->windows[chosen];
    for (size_t i = chosen + (size_t)direction;
         i < context->count && span_length(found->span) < span_length(asked.span);
         i += (size_t)direction) {
        const struct known_window *window = &context->windows[i];
        if (window->place.node != found->node)
            continue;
        if (!may_stand_beside(window, asked) || window->health != first->health ||
            !(shared_length(window->place.span, found->span) >= 0) ||
            fabs(window->load - first->load) > like_load)
            return;
        found->span = span_union(found->span, window->place.span);
    }
}

struct place context_find_healthy(const struct context *context, const struct question *question,
                                  bool *is_labelled)
{
    double load = load_at(context, question->place), least = INFINITY;
    size_t chosen = NOT_FOUND;
    for (size_t i = 0; i < context->count; i++) {
        double distance = distance_to(&context->windows[i], question, load);
        if (distance < least && may_stand_beside(&context->windows[i], question->place)) {
            least = distance;
            chosen = i;
        }
    }
    if (chosen == NOT_FOUND)
        return (struct place){NOT_FOUND, {NAN, NAN}};
    struct place found = context->windows[chosen].place;
    *is_labelled = context->windows[chosen].health == LABELLED_HEALTHY;
    widen(&found, context, chosen, -1, question->place);
    widen(&found, context, chosen, 1, question->place);
    return found;
}

void context_free(struct context *context)
{
    survey_free(&context->survey);
    free(context->windows);
}
