#include "verdict/alert/alert.h"

#include <poll.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/note.h"
#include "base/stop.h"
#include "frame/prediction.h"
#include "io/output.h"
#include "series/overdue.h"
#include "text/units.h"
#include "verdict/alert/hooks.h"
#include "verdict/alert/nagios.h"
#include "verdict/alert/prometheus.h"
#include "verdict/alert/restart.h"
#include "verdict/silence_row.h"

enum { ROWS_A_TICK = 64, IDLE_MS = 200, HOOK_MS = 2 };

/* For a node whose rows have no known step yet. */
static const double first_timeout = 300;
/* With no row for this long the backlog is over. A join waits 3 s for a source that has stopped. */
static const double backlog_pause = 4;
static const double publishing_seconds = 10;

struct alerter {
    struct sink sink;
    struct writer *out;
    const struct alert_options *options;
    struct node_verdicts verdicts;
    struct nagios nagios;
    struct hooks hooks;
    const char *told; /* the file, if it may be written */
    char *next_told;  /* and the name under which its next version waits */
    struct schema *schema;
    struct key_slots keys;
    size_t predicted_slot;
    struct evidence_slots evidence;
    bool is_catching_up, unpublished, unsaved, cannot_publish, cannot_save;
    double heard_at, swept_at, published_at;
};

static bool is_live(const struct alerter *alerter)
{
    return alerter->options->timeout != 0;
}

/* A live watch outlasts a full disk, and says when that begins and ends. */
static int tolerate(const struct alerter *alerter, int status, bool *has_failed, const char *path,
                    const struct error *err)
{
    if (!is_live(alerter))
        return status;
    if (status < 0 && !*has_failed)
        note("%s; going on, and trying again", err->message);
    if (status == 0 && *has_failed)
        note("%s: is written again", path);
    *has_failed = status < 0;
    return 0;
}

static int publish(struct alerter *alerter, struct error *err)
{
    const char *path = alerter->options->prometheus;
    if (!path || !alerter->unpublished)
        return 0;
    alerter->unpublished = false;
    alerter->published_at = monotonic_seconds();
    struct buf text = {0};
    add_prometheus_text(&alerter->verdicts, is_live(alerter), &text);
    return tolerate(alerter, write_whole_file(&text, path, err), &alerter->cannot_publish, path,
                    err);
}

static int save_told(struct alerter *alerter, struct error *err)
{
    const char *path = alerter->told;
    if (!path || !alerter->unsaved)
        return 0;
    alerter->unsaved = false;
    return tolerate(alerter, write_told(&alerter->verdicts, path, err), &alerter->cannot_save, path,
                    err);
}

/* A kill between a program's start and the note of it has the change told again. So the note is on
 * the disk before, and only needs its name after. */
static void prepare_told(void *context, const char *node, const char *verdict,
                         struct assessment assessment)
{
    struct alerter *alerter = context;
    struct node_state *state = state_of(series_table_find(&alerter->verdicts.nodes, node, NULL));
    replace_text(&state->told, verdict);
    state->told_as = assessment;
    alerter->unsaved = !alerter->next_told ||
                       write_told(&alerter->verdicts, alerter->next_told, &(struct error){0}) < 0;
}

static void commit_told(void *context)
{
    struct alerter *alerter = context;
    alerter->unsaved = alerter->unsaved || rename(alerter->next_told, alerter->told) < 0;
}

/* A node that goes from `silent` to `no-data`, or from `learning` to healthy, has not changed. */
static bool is_news(const struct normal_class *normal, const char *previous, const char *verdict)
{
    return strcmp(previous, verdict) != 0 &&
           !(verdict_lacks_data(previous) && verdict_lacks_data(verdict)) &&
           !(normal->excuses_learning && normal_class_is(normal, previous) &&
             normal_class_is(normal, verdict));
}

/* `job` may be NULL. */
static int tell(struct alerter *alerter, struct series *node, const char *job, const char *verdict,
                struct evidence evidence, double time, struct error *err)
{
    struct node_state *state = state_of(node);
    const struct normal_class *normal = &alerter->verdicts.normal;
    alerter->unsaved |= !state->verdict;
    evidence.assessment = node_verdicts_assess(&alerter->verdicts, verdict, evidence.assessment);
    node_verdicts_set(&alerter->verdicts, node, verdict, &evidence, time);
    alerter->unpublished = true;
    state->sent_at = alerter->heard_at;
    if (alerter->nagios.path)
        nagios_send(&alerter->nagios, node, &evidence);
    const char *previous = text_or(state->announced, normal_class_name(normal));
    /* The file of what was told may be from before verdicts had a severity. */
    struct assessment before = state->announced_as;
    bool is_graded_anew = before.severity && is_reassessed(before, evidence.assessment);
    state->announced_as = evidence.assessment;
    if (alerter->options->command.count == 0 ||
        !(is_news(normal, previous, verdict) || is_graded_anew))
        return 0;
    /* LDMS writes 0 where no job runs. */
    job = same_text(job, "0") ? NULL : job;
    int status =
        hooks_add(&alerter->hooks,
                  &(struct change){node->node, job, verdict, previous, evidence, before}, err);
    replace_text(&state->announced, verdict);
    return status;
}

static int tell_row(struct alerter *alerter, struct series *node, const struct row *row,
                    struct error *err)
{
    struct evidence_slots slots =
        row->schema == alerter->schema ? alerter->evidence : evidence_slots_of(row->schema);
    struct evidence evidence = row_evidence(row, &slots);
    size_t slot = row->schema == alerter->schema
                      ? alerter->predicted_slot
                      : prediction_columns_of(row->schema).predicted_slot;
    size_t job_slot =
        row->schema == alerter->schema ? alerter->keys.job : key_slots_of(row->schema).job;
    return tell(alerter, node, row_text(row, job_slot), row_text(row, slot), evidence,
                state_of(node)->end, err);
}

static int tell_held(struct alerter *alerter, struct series *node, struct error *err)
{
    struct node_state *state = state_of(node);
    int status = state->held ? tell_row(alerter, node, state->held, err) : 0;
    row_free(state->held);
    state->held = NULL;
    state->backlog_end = NAN;
    return status;
}

static bool holds_no_data(const struct node_state *state)
{
    return state->held &&
           verdict_lacks_data(
               row_text(state->held, prediction_columns_of(state->held->schema).predicted_slot));
}

/* Without `all`, the nodes that still have rows of the backlog to come keep theirs back. */
static int end_backlog(struct alerter *alerter, bool all, struct error *err)
{
    alerter->is_catching_up = false;
    for (struct series *node = alerter->verdicts.nodes.oldest; node; node = node->newer)
        if ((all || isnan(state_of(node)->backlog_end) || holds_no_data(state_of(node))) &&
            tell_held(alerter, node, err) < 0)
            return -1;
    return 0;
}

/* A row is of the past if the backlog has the samples for another. Once the first node is up to
 * date, so are those that had no sample near the end. */
static int take_verdict(struct alerter *alerter, struct series *node, const struct row *row,
                        struct error *err)
{
    struct node_state *state = state_of(node);
    bool has_backlog = !isnan(state->backlog_end);
    if (has_backlog ? state->end + fmax(state->step, 0) <= state->backlog_end
                    : alerter->is_catching_up) {
        row_free(state->held);
        state->held = row_clone(row);
        struct evidence evidence = row_evidence(row, &alerter->evidence);
        node_verdicts_record_faults(node, &evidence, state->end);
        return 0;
    }
    row_free(state->held);
    state->held = NULL;
    bool is_fresh = !has_backlog && !verdict_lacks_data(row_text(row, alerter->predicted_slot));
    state->offset = !is_fresh ? NAN : state->end - unix_seconds();
    state->backlog_end = NAN;
    if (alerter->is_catching_up && end_backlog(alerter, false, err) < 0)
        return -1;
    return tell_row(alerter, node, row, err);
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct alerter *alerter = (struct alerter *)sink;
    if (schema_expect(schema, KIND_PREDICTIONS, err) < 0)
        return -1;
    if ((alerter->predicted_slot = prediction_columns_of(schema).predicted_slot) == NOT_FOUND)
        return fail(err, "no column 'predicted'; give it the output of vote or rfpredict");
    schema_assign(&alerter->schema, schema);
    alerter->keys = key_slots_of(schema);
    alerter->evidence = evidence_slots_of(schema);
    alerter->verdicts.anomalous_only_warns = has_step_verdicts(schema);
    normal_class_bind(&alerter->verdicts.normal, schema);
    normal_class_warn_if_unknown(&alerter->verdicts.normal);
    return sink_header(writer_sink(alerter->out), schema, err);
}

static double timeout_of(const struct alerter *alerter, const struct node_state *state)
{
    if (alerter->options->timeout > 0)
        return alerter->options->timeout;
    double span = fmax(state->step, state->length);
    return span > 0 ? verdicts_overdue_after(span) : first_timeout;
}

/* Returns whether the row only fills in the start of a silence that has been told. */
static bool follow_rows(struct alerter *alerter, struct node_state *state, struct span span,
                        const char *verdict)
{
    double step = span.end - state->end, quiet = alerter->heard_at - state->heard_at;
    bool has_data = !verdict_lacks_data(verdict), is_first = state->length == 0 && state->end == 0;
    if (state->is_timed_out && !is_first && step > 0 &&
        step < fmin(quiet - state->step, timeout_of(alerter, state) + verdicts_overdue_after(0)))
        return true;
    if (has_data && span_length(span) >= 0) {
        state->length = span_length(span);
        state->step = is_first || !(step > 0) ? state->step
                      : state->length > 0     ? fmin(step, state->length)
                      : state->step > 0       ? fmin(step, 2 * state->step)
                                              : step;
    }
    state->end = span.end;
    state->heard_at = alerter->heard_at;
    state->is_timed_out = false;
    return false;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct alerter *alerter = (struct alerter *)sink;
    const char *name = row_text(row, alerter->keys.node),
               *verdict = row_text(row, alerter->predicted_slot);
    if (!verdict || (!name && (alerter->options->prometheus || alerter->nagios.path ||
                               alerter->options->command.count)))
        return fail(err, name ? "the row has no prediction; correct it"
                              : "the row has no node; give one with --set node=NAME");
    struct series *node = node_verdicts_find(&alerter->verdicts, text_or(name, ""), err);
    if (!node)
        return -1;
    alerter->heard_at = monotonic_seconds();
    normal_class_observe(&alerter->verdicts.normal, verdict);
    if (follow_rows(alerter, state_of(node), row_span(row, &alerter->keys), verdict))
        return 0;
    if (take_verdict(alerter, node, row, err) < 0)
        return -1;
    if (alerter->options->alarms_only && normal_class_is(&alerter->verdicts.normal, verdict))
        return 0;
    return sink_row(writer_sink(alerter->out), row, err);
}

static int time_out(struct alerter *alerter, struct series *node, double quiet, struct error *err)
{
    struct node_state *state = state_of(node);
    struct buf text = {0};
    buf_add_text(&text, "No verdict has come for ");
    add_rounded_duration(&text, quiet);
    double last = isnan(node->time) ? round(unix_seconds() - quiet) : node->time;
    struct silence silence = {
        *node->node ? node->node : NULL, NULL, buf_text(&text), {last, last + round(quiet)}};
    state->is_timed_out = true;
    int status =
        tell(alerter, node, NULL, VERDICT_SILENT,
             (struct evidence){.since = last, .sentence = silence.evidence}, silence.span.end, err);
    if (status == 0 && alerter->schema)
        status = write_silence_row(alerter->schema, &silence, writer_sink(alerter->out), err);
    buf_free(&text);
    return status;
}

static int sweep_node(struct alerter *alerter, struct series *node, double now, struct error *err)
{
    struct node_state *state = state_of(node);
    double quiet = now - state->heard_at;
    if (state->held && quiet > backlog_pause && !alerter->is_catching_up &&
        tell_held(alerter, node, err) < 0)
        return -1;
    if (!is_live(alerter) || alerter->is_catching_up || state->held)
        return 0;
    if (quiet > timeout_of(alerter, state) &&
        !(state->verdict && verdict_lacks_data(state->verdict)))
        return time_out(alerter, node, quiet, err);
    if (alerter->nagios.path && state->verdict &&
        now - state->sent_at > alerter->options->heartbeat) {
        nagios_send(&alerter->nagios, node,
                    &(struct evidence){
                        .since = NAN, .culprit = state->culprit, .sentence = state->evidence});
        state->sent_at = now;
    }
    return 0;
}

/* Does what the clock calls for. */
static int sweep(struct alerter *alerter, struct error *err)
{
    double now = monotonic_seconds();
    if (now - alerter->swept_at < IDLE_MS / 1000.0)
        return 0;
    alerter->swept_at = now;
    if (alerter->is_catching_up && alerter->schema && now - alerter->heard_at > backlog_pause &&
        end_backlog(alerter, true, err) < 0)
        return -1;
    alerter->is_catching_up &= now - alerter->heard_at < verdicts_overdue_after(0);
    alerter->heard_at = alerter->is_catching_up ? alerter->heard_at : now;
    for (struct series *node = alerter->verdicts.nodes.oldest; node; node = node->newer)
        if (sweep_node(alerter, node, now, err) < 0)
            return -1;
    if (!is_live(alerter))
        return 0;
    node_verdicts_find_skews(&alerter->verdicts);
    if (now - alerter->published_at > fmin(publishing_seconds, alerter->options->heartbeat)) {
        alerter->unpublished |= !alerter->is_catching_up;
        alerter->unsaved |= alerter->cannot_save;
        return publish(alerter, err);
    }
    return 0;
}

/* The rows and the file go out before any program is started. */
static int attend(struct alerter *alerter, bool is_idle, struct error *err)
{
    if (sweep(alerter, err) < 0 ||
        (is_idle && (writer_flush(alerter->out, err) < 0 || publish(alerter, err) < 0)))
        return -1;
    return hooks_advance(&alerter->hooks, err) < 0 ? -1 : save_told(alerter, err);
}

static int pump_by_clock(struct alerter *alerter, struct reader *in, struct error *err)
{
    for (size_t rows = 1;; rows++) {
        enum read_status status = reader_push(in, stop_requested(), &alerter->sink, err);
        if (status == READ_FAILED || status == READ_END)
            return status == READ_END ? 0 : -1;
        bool is_idle = status == READ_WOULD_BLOCK;
        if ((is_idle || rows % ROWS_A_TICK == 0) && attend(alerter, is_idle, err) < 0)
            return -1;
        if (is_idle)
            poll((struct pollfd[]){{reader_input(in)->fd, POLLIN, 0},
                                   {stop_descriptor(), POLLIN, 0}},
                 2, alerter->hooks.count > 0 ? HOOK_MS : IDLE_MS);
    }
}

static void start(struct alerter *alerter)
{
    const struct alert_options *options = alerter->options;
    double covered = options->backlog ? read_backlog_ends(&alerter->verdicts, options->backlog) : 0;
    alerter->is_catching_up = alerter->verdicts.nodes.count > 0;
    alerter->told =
        options->told && read_told(&alerter->verdicts, options->told) ? options->told : NULL;
    alerter->next_told = alerter->told ? mem_format("%s.next", alerter->told) : NULL;
    alerter->heard_at = alerter->published_at = monotonic_seconds();
    /* A node that the backlog lacks has been quiet for at least as long as that lasts. */
    for (const struct series *node = alerter->verdicts.nodes.oldest; node; node = node->newer)
        state_of(node)->heard_at =
            alerter->heard_at - (isnan(state_of(node)->backlog_end) ? covered : 0);
    /* The file of the run before stays until there is something better to say. */
    alerter->unpublished = !alerter->is_catching_up;
}

/* A backlog that was cut short does not end in the present, so it is not told. */
static int finish(struct alerter *alerter, struct error *err)
{
    if ((!stop_requested() && !is_live(alerter) && end_backlog(alerter, true, err) < 0) ||
        writer_flush(alerter->out, err) < 0 || publish(alerter, err) < 0 ||
        hooks_finish(&alerter->hooks, err) < 0)
        return -1;
    return save_told(alerter, err);
}

int alert_rows(const struct alert_options *options, struct reader *in, struct writer *out,
               struct error *err)
{
    struct alerter alerter = {.sink = {.header = take_header, .row = take_row},
                              .out = out,
                              .options = options,
                              .verdicts.normal.given = options->healthy,
                              .nagios = {.path = options->nagios, .service = options->service},
                              .hooks = {.command = &options->command,
                                        .timeout = options->run_timeout,
                                        .starting = prepare_told,
                                        .started = commit_told}};
    alerter.hooks.context = &alerter;
    start(&alerter);
    int status = pump_by_clock(&alerter, in, err);
    if (status == 0)
        status = finish(&alerter, err);
    else if (alerter.schema && alerter.hooks.count > 0)
        (void)!finish(&alerter,
                      &(struct error){0}); /* what was found before the failure is still told */
    hooks_free(&alerter.hooks);
    note_total(alerter.nagios.lost, "verdicts not delivered");
    node_verdicts_free(&alerter.verdicts);
    schema_release(alerter.schema);
    free(alerter.next_told);
    return status;
}
