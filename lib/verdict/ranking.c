#include "verdict/ranking.h"

#include "base/clock.h"
#include "base/note.h"
#include "frame/evidence.h"
#include "frame/keys.h"
#include "frame/prediction.h"
#include "text/escape.h"
#include "text/units.h"

enum { LEAST_LINES = 10 };

static const double live_seconds = 60;

struct ranked_node {
    const char *name;
    double judged_seconds, alarm_seconds;
    double peak;    /* NaN until a row has been judged */
    char *evidence; /* at the peak */
    bool is_alarm;  /* the latest row */
};

static struct ranked_node *node_named(struct ranking *ranking, const char *name)
{
    size_t known = ranking->names.count, number = names_add(&ranking->names, name);
    RESERVE(ranking->nodes, ranking->capacity, number + 1);
    if (number == known)
        ranking->nodes[number] = (struct ranked_node){ranking->names.items[number], .peak = NAN};
    return &ranking->nodes[number];
}

char **ranking_add(struct ranking *ranking, const char *name, double seconds, bool is_alarm,
                   double score)
{
    struct ranked_node *node = node_named(ranking, name);
    bool is_first_alarm = is_alarm && node->alarm_seconds == 0;
    node->judged_seconds += isnan(score) ? 0 : seconds;
    node->alarm_seconds += is_alarm ? seconds : 0;
    node->is_alarm = is_alarm;
    bool is_peak = isnan(node->peak) ? !node->evidence || !isnan(score)
                                     : score > node->peak && is_alarm == (node->alarm_seconds > 0);
    if (!is_first_alarm && !is_peak)
        return NULL;
    node->peak = score;
    return &node->evidence;
}

static int by_rank(const void *left, const void *right)
{
    const struct ranked_node *a = left, *b = right;
    double a_peak = fmax(a->peak, -1), b_peak = fmax(b->peak, -1);
    if (a->alarm_seconds != b->alarm_seconds)
        return a->alarm_seconds > b->alarm_seconds ? -1 : 1;
    return a_peak != b_peak ? (a_peak > b_peak ? -1 : 1) : strcmp(a->name, b->name);
}

static void pad(struct buf *to, size_t from, size_t width)
{
    size_t used = display_width(buf_text(to) + from);
    buf_add_format(to, "%*s", (int)(width > used ? width - used : 1), "");
}

static void add_line(struct buf *to, const struct ranked_node *node, size_t name_width)
{
    enum { TIME_WIDTH = 16, SCORE_WIDTH = 7 };
    size_t from = to->length;
    add_printable_text(to, *node->name ? node->name : "-");
    pad(to, from, name_width);
    if (node->alarm_seconds > 0) {
        add_rounded_duration(to, node->alarm_seconds);
        buf_add_format(to, " (%.0f%%)",
                       100 * node->alarm_seconds / fmax(node->judged_seconds, node->alarm_seconds));
    } else {
        buf_add_text(to, isnan(node->peak) ? VERDICT_NO_DATA : "never");
    }
    pad(to, from, name_width + TIME_WIDTH);
    if (!isnan(node->peak))
        buf_add_format(to, "%.2f", node->peak);
    pad(to, from, name_width + TIME_WIDTH + SCORE_WIDTH);
    add_printable_text(to, text_or(node->evidence, ""));
    buf_add_char(to, '\n');
}

void ranking_add_text(const struct ranking *ranking, struct buf *to)
{
    size_t count = ranking->names.count, shown = 0, unjudged = 0, width = strlen("node");
    if (count == 0)
        return;
    struct ranked_node *nodes = NEW(struct ranked_node, count);
    qsort(memcpy(nodes, ranking->nodes, count * sizeof *nodes), count, sizeof *nodes, by_rank);
    for (; shown < count && (shown < LEAST_LINES || nodes[shown].alarm_seconds > 0); shown++)
        width = max_size(width, display_width(nodes[shown].name));
    buf_add_format(to, "%-*s  anomalous       score  reason\n", (int)width, "node");
    for (size_t i = 0; i < shown; i++)
        add_line(to, &nodes[i], width + 2);
    for (size_t i = shown; i < count; i++)
        unjudged += isnan(nodes[i].peak) != 0;
    if (count - shown > unjudged)
        buf_add_format(to, "Never anomalous, with lower scores: %zu more\n",
                       count - shown - unjudged);
    if (unjudged)
        buf_add_format(to, "Never judged: %zu more\n", unjudged);
    free(nodes);
}

void ranking_free(struct ranking *ranking)
{
    for (size_t i = 0; i < ranking->names.count; i++)
        free(ranking->nodes[i].evidence);
    names_free(&ranking->names);
    free(ranking->nodes);
}

struct ranking_sink {
    struct sink sink;
    struct ranking ranking;
    struct buf *to;
    struct key_slots keys;
    struct prediction_columns columns;
    struct evidence_slots evidence;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct ranking_sink *ranker = (struct ranking_sink *)sink;
    ranker->keys = key_slots_of(schema);
    ranker->columns = prediction_columns_of(schema);
    ranker->evidence = evidence_slots_of(schema);
    return has_detector_verdicts(schema) ? 0 : fail(err, "the rows have no scores to rank by");
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct ranking_sink *ranker = (struct ranking_sink *)sink;
    const char *node = text_or(row_text(row, ranker->keys.node), "");
    const char *evidence = row_text(row, ranker->evidence.sentence);
    bool is_alarm = same_text(row_text(row, ranker->columns.predicted_slot), VERDICT_ANOMALOUS);
    struct span span = row_span(row, &ranker->keys);
    (void)err;
    if (is_alarm && !node_named(&ranker->ranking, node)->is_alarm &&
        fabs(unix_seconds() - span.end) < live_seconds)
        note("%s: %s", node, evidence);
    char **shown = ranking_add(&ranker->ranking, node, span.end - span.start, is_alarm,
                               row->cells[ranker->columns.anomaly_score->slot].real);
    if (shown)
        replace_text(shown, evidence);
    return 0;
}

static int finish(struct sink *sink, struct error *err)
{
    struct ranking_sink *ranker = (struct ranking_sink *)sink;
    (void)err;
    ranking_add_text(&ranker->ranking, ranker->to);
    return 0;
}

static void release(struct sink *sink)
{
    ranking_free(&((struct ranking_sink *)sink)->ranking);
    free(sink);
}

struct sink *ranking_sink_new(struct buf *to)
{
    struct ranking_sink *ranker = NEW(struct ranking_sink, 1);
    ranker->sink =
        (struct sink){.header = take_header, .row = take_row, .finish = finish, .free = release};
    ranker->to = to;
    return &ranker->sink;
}
