#include "verdict/vote.h"

#include "base/limits.h"
#include "base/mem.h"
#include "frame/evidence.h"
#include "frame/keys.h"
#include "frame/normal_class.h"
#include "series/node_watch.h"
#include "series/overdue.h"
#include "verdict/silence_row.h"

enum { MAX_IDLE_ROUNDS = 1000, DEFAULT_MAX_GAP = 5 };

#define NO_VERDICT UINT16_MAX

struct vote_history {
    double segment;
    uint16_t verdict;             /* the latest that was written */
    struct assessment assessment; /* of that one */
    size_t vote_count;
    uint16_t votes[]; /* a ring buffer of the latest predictions */
};

/* A node's latest window, from which a `silent` row takes its start and its job. */
struct last_window {
    double end;
    bool has_no_data;
    char job[];
};

struct voter {
    struct sink sink;
    struct sink *next;
    const struct vote_options *options;
    struct names classes;
    struct normal_class normal;
    size_t tally[MAX_CLASSES];
    struct series_table series;
    struct node_watch watch;
    double step;  /* seconds between a series' windows; 0 while unknown */
    double slack; /* seconds by which gaps and trimming may delay a window */

    struct schema *schema;
    struct key_slots keys;
    size_t predicted_slot, confidence_cell;
    struct evidence_slots evidence;
    bool is_of_steps;
    struct field *fields;
    union cell *cells;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct voter *voter = (struct voter *)sink;
    if (schema_expect(schema, KIND_PREDICTIONS, err) < 0)
        return -1;
    struct prediction_columns columns = prediction_columns_of(schema);
    if ((voter->predicted_slot = columns.predicted_slot) == NOT_FOUND)
        return fail(err, "no column 'predicted'; give it the output of rfpredict");
    voter->keys = key_slots_of(schema);
    voter->evidence = evidence_slots_of(schema);
    voter->is_of_steps = has_step_verdicts(schema);
    voter->confidence_cell = columns.confidence && !column_is_field(columns.confidence) &&
                                     columns.confidence->type == TYPE_DOUBLE
                                 ? columns.confidence->slot
                                 : NOT_FOUND;
    normal_class_bind(&voter->normal, schema);
    if (voter->options->rule == RULE_CONSECUTIVE)
        normal_class_warn_if_unknown(&voter->normal);
    const struct recipe *recipe = &schema->recipe;
    double period = recipe_number(recipe, RECIPE_PERIOD, 0);
    voter->step = period * recipe_number(recipe, RECIPE_STEP, 0);
    voter->slack = period * (recipe_number(recipe, RECIPE_MAX_GAP, DEFAULT_MAX_GAP) +
                             2 * recipe_number(recipe, RECIPE_TRIM, 0));
    schema_assign(&voter->schema, schema);
    RESIZE(voter->fields, schema->field_count);
    RESIZE(voter->cells, schema->width);
    return sink_header(voter->next, schema, err);
}

/* Returns the most frequent class; ties go to the latest. Under the consecutive rule, returns the
 * normal class unless all votes agree. */
static uint16_t count_votes(struct voter *voter, const struct vote_history *history)
{
    size_t size = voter->options->count, held = min_size(history->vote_count, size);
    uint16_t winner = history->votes[(history->vote_count - 1) % size];
    for (size_t i = 0; i < held; i++)
        voter->tally[history->votes[i]]++;
    for (size_t back = 1; back < held; back++) {
        uint16_t vote = history->votes[(history->vote_count - 1 - back) % size];
        winner = voter->tally[vote] > voter->tally[winner] ? vote : winner;
    }
    bool unanimous = voter->tally[winner] == size;
    for (size_t i = 0; i < held; i++)
        voter->tally[history->votes[i]] = 0;
    if (voter->options->rule == RULE_MAJORITY || unanimous)
        return winner;
    return (uint16_t)names_add(&voter->classes, normal_class_name(&voter->normal));
}

/* Clears the reasons and the evidence, because they explain the prediction that was outvoted. */
static void drop_reasons(struct voter *voter, const struct schema *schema)
{
    evidence_put((struct evidence){.since = NAN}, &voter->evidence, voter->fields, voter->cells);
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        if (is_reason_column(c) && column_is_field(c))
            voter->fields[c->slot] = MISSING_FIELD;
        else if (is_reason_column(c))
            voter->cells[c->slot].count = MISSING_COUNT;
    }
}

static int write_verdict(struct voter *voter, const struct row *row, const char *verdict,
                         struct error *err)
{
    if (strcmp(verdict, row_text(row, voter->predicted_slot)) == 0)
        return sink_row(voter->next, row, err);
    memcpy(voter->fields, row->fields, row->schema->field_count * sizeof *voter->fields);
    memcpy(voter->cells, row->cells, row->schema->width * sizeof *voter->cells);
    voter->fields[voter->predicted_slot].text = verdict;
    drop_reasons(voter, row->schema);
    if (voter->confidence_cell != NOT_FOUND) {
        const struct column *column = probability_column(row->schema, verdict);
        voter->cells[voter->confidence_cell].real =
            column && !column_is_field(column) ? row->cells[column->slot].real : NAN;
    }
    return sink_row(voter->next, &(struct row){row->schema, voter->fields, voter->cells}, err);
}

static int write_silence(struct voter *voter, const struct series *node, double now,
                         struct error *err)
{
    const struct last_window *last = node->state;
    const char *job = *last->job ? last->job : NULL;
    struct series *series = series_table_find(&voter->series, node->node, job);
    if (series) {
        /* Forget its votes, so that its next verdict is written and does not depend on them. */
        free(series->state);
        series_table_remove(&voter->series, series);
    }
    struct silence silence = {node->node,
                              job,
                              "No window has come, while other nodes' do",
                              {last->end, node_watch_now(&voter->watch, node, now)}};
    return write_silence_row(voter->schema, &silence, voter->next, err);
}

/* Writes a `silent` row for each node that is overdue and has not been called `no-data`. The
 * default limit allows for a new job, which gives no window until one has filled. */
static int watch_nodes(struct voter *voter, const struct row *row, struct error *err)
{
    struct span span = row_span(row, &voter->keys);
    double start = span.start, end = span.end;
    if (isnan(end))
        return 0;
    struct series *node =
        node_watch_touch(&voter->watch, row_text(row, voter->keys.node), end, err);
    if (!node)
        return -1;
    const char *job = text_or(row_text(row, voter->keys.job), "");
    struct last_window *last = node->state =
        mem_resize(node->state, sizeof *last + strlen(job) + 1, 1);
    last->end = end;
    last->has_no_data = verdict_lacks_data(row_text(row, voter->predicted_slot));
    memcpy(last->job, job, strlen(job) + 1);
    if (voter->step == 0 || voter->is_of_steps)
        return 0;
    double limit = voter->options->silence
                       ? voter->options->silence
                       : windows_overdue_after(end - start, voter->step, voter->slack);
    uint64_t rounds = (uint64_t)fmin(fmax(2, limit / voter->step), 0x1p53);
    while ((node = node_watch_silent(&voter->watch, rounds, limit, end))) {
        last = node->state;
        if (!last->has_no_data && write_silence(voter, node, end, err) < 0)
            return -1;
        free(node->state);
        series_table_remove(&voter->watch.nodes, node);
    }
    return 0;
}

static struct vote_history *history_for(struct voter *voter, const struct row *row,
                                        struct error *err)
{
    struct series *series;
    double start = row_span(row, &voter->keys).start;
    /* Where each node gives several rows at once, rounds pass faster than time does. */
    while ((series = series_table_idle(&voter->series, voter->watch.round, MAX_IDLE_ROUNDS)) &&
           !(fabs(start - series->time) < MAX_IDLE_ROUNDS * voter->step)) {
        free(series->state);
        series_table_remove(&voter->series, series);
    }
    const char *job = voter->is_of_steps ? NULL : row_text(row, voter->keys.job);
    series = series_table_touch(&voter->series, row_text(row, voter->keys.node), job,
                                voter->watch.round, err);
    if (!series)
        return NULL;
    struct vote_history *history = series->state;
    double segment = row_time(row, voter->keys.segment);
    if (!history) {
        history = series->state =
            mem_zeroed(1, sizeof *history + voter->options->count * sizeof *history->votes);
        history->verdict = NO_VERDICT;
    } else if ((segment != history->segment && !isnan(segment)) || start < series->time) {
        history->vote_count = 0;
    } else if (start > series->time && voter->step == 0) {
        voter->step = start - series->time;
    }
    history->segment = segment;
    series->time = start;
    return history;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct voter *voter = (struct voter *)sink;
    const char *predicted = row_text(row, voter->predicted_slot);
    if (!predicted)
        return fail(err, "the row has no prediction; correct or remove it");
    size_t class_id = names_add(&voter->classes, predicted);
    if (class_id >= MAX_CLASSES)
        return fail(err, "more than %d classes, which is the limit; check the predicted column",
                    MAX_CLASSES);
    if (voter->options->rule == RULE_CONSECUTIVE)
        normal_class_observe(&voter->normal, predicted);
    struct vote_history *history = history_for(voter, row, err);
    if (!history)
        return -1;
    history->votes[history->vote_count++ % voter->options->count] = (uint16_t)class_id;
    uint16_t verdict = count_votes(voter, history);
    /* A node that has stopped may give only one such row, so it cannot wait for a majority. */
    if (verdict_lacks_data(predicted)) {
        verdict = (uint16_t)class_id;
        history->vote_count = 0;
    } else if (voter->options->rule == RULE_CONSECUTIVE && verdict != class_id &&
               history->verdict != NO_VERDICT &&
               verdict_lacks_data(voter->classes.items[history->verdict])) {
        /* A fault that has too few votes yet is no return to health. */
        verdict = history->verdict;
    }
    struct assessment assessment =
        verdict == class_id ? row_evidence(row, &voter->evidence).assessment : history->assessment;
    bool wanted = !voter->options->changes_only || verdict != history->verdict ||
                  is_reassessed(history->assessment, assessment);
    history->assessment = assessment;
    history->verdict = verdict;
    if (wanted && write_verdict(voter, row, voter->classes.items[verdict], err) < 0)
        return -1;
    return watch_nodes(voter, row, err);
}

static void release(struct sink *sink)
{
    struct voter *voter = (struct voter *)sink;
    series_table_free(&voter->series, free);
    series_table_free(&voter->watch.nodes, free);
    names_free(&voter->classes);
    normal_class_free(&voter->normal);
    schema_release(voter->schema);
    free(voter->fields);
    free(voter->cells);
    free(voter);
}

struct sink *voter_new(const struct vote_options *options, struct sink *next)
{
    struct voter *voter = NEW(struct voter, 1);
    voter->sink = (struct sink){.header = take_header, .row = take_row, .free = release};
    voter->next = next;
    voter->options = options;
    voter->normal.given = options->healthy;
    return &voter->sink;
}
