#include "active/ask/query_view.h"

#include "active/ask/metric_rows.h"
#include "frame/prediction.h"
#include "text/escape.h"
#include "text/timestamp.h"
#include "text/units.h"

enum { LISTED_CLASSES = 3 };

/* An alarm outlasts its fault a little, so one that takes less of the stretch is not told. */
static const double least_told = 0.2;

void query_view_add(struct buf *to, const char *words, const char *text)
{
    buf_add_text(to, words);
    add_printable_text(to, text);
}

static void add_place(struct buf *to, const struct row *row)
{
    struct scope span = scope_of(row);
    char text[TIME_TEXT_BYTES];
    if (span.node)
        query_view_add(to, "node ", span.node);
    else
        buf_add_text(to, "every node");
    if (span.job)
        query_view_add(to, ", job ", span.job);
    if (!isnan(span.start))
        query_view_add(to, ", ", format_time(span.start, text));
    if (span.end > span.start) {
        double seconds = round((span.end - span.start) * 1000) / 1000;
        buf_add_text(to, " for ");
        if (seconds < 1000)
            buf_add_format(to, "%.6g s", seconds);
        else
            add_rounded_duration(to, seconds);
    }
}

static double probability_in(const struct row *row, const struct column *column)
{
    size_t member;
    bool is_one = probability_class(column, &member) && !member && column->type == TYPE_DOUBLE;
    return is_one ? row->cells[column->slot].real : NAN;
}

static void add_likeliest_classes(struct buf *to, const struct row *query)
{
    const struct schema *schema = query->schema;
    bool *shown = NEW(bool, schema->count);
    size_t listed = 0;
    for (; listed < LISTED_CLASSES; listed++) {
        size_t best = NOT_FOUND;
        double highest = 0.005;
        for (size_t i = 0; i < schema->count; i++)
            if (!shown[i] && probability_in(query, &schema->columns[i]) > highest)
                highest = probability_in(query, &schema->columns[best = i]);
        if (best == NOT_FOUND)
            break;
        shown[best] = true;
        char *percent = mem_format(" %.0f%%", 100 * highest);
        query_view_add(to, listed ? ", " : "The model says ",
                       probability_class(&schema->columns[best], &(size_t){0}));
        buf_add_text(to, percent);
        free(percent);
    }
    if (listed == 0 && row_key(query, COLUMN_PREDICTED))
        query_view_add(to, "The model says ", row_key(query, COLUMN_PREDICTED));
    if (listed || row_key(query, COLUMN_PREDICTED))
        buf_add_text(to, ".\n");
    free(shown);
}

void query_view_add_heading(struct buf *to, const struct row *query)
{
    static const char *const placed[] = {"node", "job", NULL};
    const struct schema *schema = query->schema;
    add_place(to, query);
    const char *before = "\n";
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        if (c->role != ROLE_KEY || !row_text(query, c->slot) ||
            text_index(placed, c->name) != NOT_FOUND)
            continue;
        query_view_add(to, before, c->name);
        query_view_add(to, " ", row_text(query, c->slot));
        before = ", ";
    }
    buf_add_char(to, '\n');
    add_likeliest_classes(to, query);
}

static void add_size(struct buf *to, const struct context *context, struct place place)
{
    const struct names *metrics = &context->survey.investigation.metrics.names;
    double cores = context_level(context, place, names_find(metrics, "cpu.cores"));
    double memory = context_level(context, place, names_find(metrics, "mem.total"));
    if (isnan(cores) || isnan(memory))
        return;
    buf_add_format(to, "The node has %g CPU%s and ", cores, cores == 1 ? "" : "s");
    add_rounded_bytes(to, memory);
    buf_add_text(to, ". ");
}

static void add_checks(struct buf *to, const struct investigation *investigation,
                       struct place place)
{
    enum { MOST_TOLD = 3 };
    size_t told = 0;
    FOR_EACH_DETECTION(detection, &investigation->nodes[place.node].detections) {
        double share = shared_length(detection->span, place.span) / span_length(place.span);
        if (told == MOST_TOLD || !(share >= least_told))
            continue;
        query_view_add(to, told++ ? "  " : "The checks find:\n  ", detection->verdict);
        buf_add_format(to, " in %.0f%% of it", 100 * share);
        query_view_add(to, ". ", text_or(detection->evidence, ""));
        buf_add_char(to, '\n');
    }
    if (told == 0)
        buf_add_text(to, investigation->nodes[place.node].coverage
                             ? "The checks find nothing.\n"
                             : "No check knows these metrics.\n");
}

static void add_healthy(struct buf *to, const struct investigation *investigation,
                        struct place healthy, bool is_labelled)
{
    char text[TIME_TEXT_BYTES];
    const char *node = investigation->nodes[healthy.node].name;
    query_view_add(to, *node ? "Beside healthy node " : "Beside healthy time", node);
    query_view_add(to, ", ", format_time(healthy.span.start, text));
    buf_add_text(to, is_labelled ? ", as labelled.\n" : ", by the checks.\n");
}

void query_view_add_evidence(struct buf *to, const struct context *context,
                             const struct question *question, size_t most, bool utf8)
{
    if (question->place.node == NOT_FOUND) {
        buf_add_text(to, "The file of windows does not hold this one.\n");
        return;
    }
    bool is_labelled = false;
    struct place healthy = context_find_healthy(context, question, &is_labelled);
    add_size(to, context, question->place);
    add_checks(to, &context->survey.investigation, question->place);
    if (healthy.node != NOT_FOUND)
        add_healthy(to, &context->survey.investigation, healthy, is_labelled);
    buf_add_char(to, '\n');
    add_metric_rows(to, context, question, healthy, most, utf8);
}

const struct detection *query_view_fault(const struct context *context,
                                         const struct question *question)
{
    const struct detection *longest = NULL;
    struct place place = question->place;
    if (place.node == NOT_FOUND || context->count == 0)
        return NULL;
    FOR_EACH_DETECTION(detection, &context->survey.investigation.nodes[place.node].detections)
        if (shared_length(detection->span, place.span) >= least_told * span_length(place.span) &&
            (!longest ||
             shared_length(detection->span, place.span) > shared_length(longest->span, place.span)))
            longest = detection;
    return longest;
}

const char *query_view_guess(const struct context *context, const struct question *question,
                             const struct normal_class *normal)
{
    const char *predicted = row_key(question->query, COLUMN_PREDICTED);
    bool is_class = predicted && !same_text(predicted, VERDICT_UNKNOWN) &&
                    !same_text(predicted, VERDICT_NO_DATA);
    /* The screen would show a fault beside the suggestion that there is none. */
    if (is_class && normal_class_is(normal, predicted) && query_view_fault(context, question))
        return NULL;
    if (is_class)
        return predicted;
    const struct detection *detection =
        survey_main_detection(&context->survey, question->place.node, question->place.span);
    return detection ? detection->verdict : predicted;
}
