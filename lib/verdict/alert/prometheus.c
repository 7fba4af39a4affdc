#include "verdict/alert/prometheus.h"

#include "base/clock.h"
#include "text/escape.h"
#include "text/number.h"

static void add_label_value(struct buf *to, const char *text)
{
    for (size_t plain; *text; text += plain + (text[plain] != '\0')) {
        plain = strcspn(text, "\\\"\n");
        add_as_utf8(to, text, plain);
        if (text[plain])
            buf_add(to, (char[]){'\\', (char)(text[plain] == '\n' ? 'n' : text[plain])}, 2);
    }
}

/* A label with no value is left out. The list ends with a label with no name. */
static void add_labelled(struct buf *to, const char *metric, const char *const (*labels)[2],
                         double value)
{
    buf_add_text(to, metric);
    for (const char *before = "{"; (*labels)[0]; labels++) {
        if (!(*labels)[1])
            continue;
        buf_add_format(to, "%s%s=\"", before, (*labels)[0]);
        add_label_value(to, (*labels)[1]);
        buf_add_char(to, '"');
        before = ",";
    }
    buf_add_text(to, "} ");
    to->length += format_number(value, buf_room(to, NUMBER_TEXT_BYTES));
    buf_add_char(to, '\n');
}

static void add_assessed(struct buf *to, const char *metric, const char *node, const char *verdict,
                         struct assessment assessment, double value)
{
    const char *const labels[][2] = {{"node", node},
                                     {"verdict", verdict},
                                     {COLUMN_SEVERITY, severity_names[assessment.severity]},
                                     {COLUMN_SCOPE, scope_names[assessment.scope]},
                                     {COLUMN_ACTION, action_names[assessment.action]},
                                     {NULL}};
    add_labelled(to, metric, labels, value);
}

static void add_sample(struct buf *to, const char *metric, const char *node, const char *verdict,
                       double value)
{
    add_assessed(to, metric, node, verdict, (struct assessment){0}, value);
}

static void add_alarms(const struct node_verdicts *all, struct buf *to)
{
    const char *heading = "# HELP vitals_alarm How grave the node's verdict is, whose fault, and "
                          "what to do.\n# TYPE vitals_alarm gauge\n";
    for (const struct series *series = all->nodes.oldest; series; series = series->newer) {
        const struct node_state *state = state_of(series);
        if (!state->assessment.severity)
            continue;
        buf_add_text(to, heading);
        add_assessed(to, "vitals_alarm", series->node, state->verdict, state->assessment, 1);
        heading = "";
    }
}

static void add_alarm_times(const struct node_verdicts *all, struct buf *to)
{
    const char *heading = "# HELP vitals_alarm_timestamp_seconds When the node last had this "
                          "alarm.\n# TYPE vitals_alarm_timestamp_seconds gauge\n";
    for (const struct series *series = all->nodes.oldest; series; series = series->newer) {
        const struct node_state *state = state_of(series);
        for (size_t i = 0; i < state->faults.count; i++) {
            if (!state->records[i].assessment.severity)
                continue;
            buf_add_text(to, heading);
            add_assessed(to, "vitals_alarm_timestamp_seconds", series->node, state->faults.items[i],
                         state->records[i].assessment, state->records[i].assessed_time);
            heading = "";
        }
    }
}

/* These outlast the faults, so that a scrape cannot miss a brief one such as an OOM kill. */
static void add_fault_times(const struct node_verdicts *all, struct buf *to)
{
    const char *heading =
        "# HELP vitals_fault_timestamp_seconds When the node last had this fault.\n"
        "# TYPE vitals_fault_timestamp_seconds gauge\n";
    for (const struct series *series = all->nodes.oldest; series; series = series->newer) {
        const struct node_state *state = series->state;
        for (size_t i = 0; i < state->faults.count; i++, heading = "") {
            buf_add_text(to, heading);
            add_sample(to, "vitals_fault_timestamp_seconds", series->node, state->faults.items[i],
                       state->records[i].time);
        }
    }
}

static void add_warnings(const struct node_verdicts *all, struct buf *to)
{
    const char *heading =
        "# HELP vitals_warning 1 if the node is only unusual, with no known fault.\n"
        "# TYPE vitals_warning gauge\n";
    for (const struct series *series = all->nodes.oldest; series; series = series->newer) {
        if (!state_of(series)->is_warning)
            continue;
        buf_add_text(to, heading);
        add_sample(to, "vitals_warning", series->node, state_of(series)->verdict, 1);
        heading = "";
    }
}

/* The evidence is that of the verdict's first row, so that its series lasts as long as the verdict.
 */
static void add_evidence(const struct node_verdicts *all, struct buf *to)
{
    const char *heading = "# HELP vitals_evidence_info Why the node has its verdict.\n"
                          "# TYPE vitals_evidence_info gauge\n";
    for (const struct series *series = all->nodes.oldest; series; series = series->newer) {
        const struct node_state *state = state_of(series);
        if (!state->evidence || normal_class_is(&all->normal, state->verdict))
            continue;
        const char *const labels[][2] = {{"node", series->node},
                                         {"verdict", state->verdict},
                                         {"culprit", text_or(state->culprit, "")},
                                         {"evidence", state->evidence},
                                         {NULL}};
        buf_add_text(to, heading);
        add_labelled(to, "vitals_evidence_info", labels, 1);
        heading = "";
    }
}

static void add_live_metrics(const struct node_verdicts *all, struct buf *to)
{
    buf_add_format(to,
                   "# HELP vitals_heartbeat_timestamp_seconds When the watch wrote this file.\n"
                   "# TYPE vitals_heartbeat_timestamp_seconds gauge\n"
                   "vitals_heartbeat_timestamp_seconds %.0f\n",
                   unix_seconds());
    const char *heading =
        "# HELP vitals_clock_skew_seconds How far the node's clock is ahead, if by over a minute.\n"
        "# TYPE vitals_clock_skew_seconds gauge\n";
    for (const struct series *series = all->nodes.oldest; series; series = series->newer) {
        if (state_of(series)->skew == 0)
            continue;
        buf_add_text(to, heading);
        add_sample(to, "vitals_clock_skew_seconds", series->node, NULL, state_of(series)->skew);
        heading = "";
    }
}

void add_prometheus_text(const struct node_verdicts *all, bool is_live, struct buf *to)
{
    buf_add_text(to,
                 "# HELP vitals_anomalous 1 unless the node's latest verdict is the healthy one.\n"
                 "# TYPE vitals_anomalous gauge\n");
    for (const struct series *series = all->nodes.oldest; series; series = series->newer)
        if (state_of(series)->verdict)
            add_sample(to, "vitals_anomalous", series->node, state_of(series)->verdict,
                       !normal_class_is(&all->normal, state_of(series)->verdict));
    buf_add_text(to,
                 "# HELP vitals_verdict_timestamp_seconds The end of the window of that verdict.\n"
                 "# TYPE vitals_verdict_timestamp_seconds gauge\n");
    for (const struct series *series = all->nodes.oldest; series; series = series->newer)
        if (!isnan(series->time))
            add_sample(to, "vitals_verdict_timestamp_seconds", series->node, NULL, series->time);
    add_alarms(all, to);
    add_alarm_times(all, to);
    add_fault_times(all, to);
    add_warnings(all, to);
    add_evidence(all, to);
    if (is_live)
        add_live_metrics(all, to);
}
