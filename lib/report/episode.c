#include "report/episode.h"

#include "base/sort.h"

bool window_follows(const struct verdict_log *log, size_t at)
{
    if (at == 0 || at >= log->count)
        return false;
    const struct predicted_window *own = &log->windows[at], *before = own - 1;
    double jitter = (before->end - before->start) / 100;
    return before->node == own->node &&
           (own->start <= before->end + jitter || before->start == before->end);
}

/* Returns the end of the alarm that starts at `first`. An alarm is a run of anomalous windows,
 * including healthy gaps shorter than `least`. */
static size_t alarm_end(const struct verdict_log *log, size_t first, size_t least)
{
    size_t end = first + 1;
    for (size_t at = end; window_follows(log, at) && at - end < least; at++)
        if (log->windows[at].verdict != HEALTHY_VERDICT)
            end = at + 1;
    return end;
}

/* Returns the start of the first run of `least` windows with one anomalous verdict other than
 * `except`, or `end` if there is none. */
static size_t next_steady(const struct verdict_log *log, size_t first, size_t end, size_t except,
                          size_t least)
{
    for (size_t at = first, since = first; at < end; at++) {
        size_t verdict = log->windows[at].verdict;
        since = verdict == log->windows[since].verdict ? since : at;
        if (at - since + 1 >= least && verdict != except && verdict != HEALTHY_VERDICT)
            return since;
    }
    return end;
}

/* Returns the time that divides a window from the one before. If they overlap, it is midway between
 * their centres. */
static double boundary_before(const struct verdict_log *log, size_t at)
{
    const struct predicted_window *own = &log->windows[at], *before = own - 1;
    return fmax(own->start,
                fmin(before->end, (before->start + before->end + own->start + own->end) / 4));
}

static int by_share(const void *left, const void *right)
{
    const struct top_metric *a = left, *b = right;
    return compare_doubles(&b->peak.share, &a->peak.share) ?: ORDER(a->peak.metric, b->peak.metric);
}

static void add_attribution(struct top_metric *top, const struct attribution *attribution,
                            bool is_first, bool is_new)
{
    double shares = top->peak.share + attribution->share;
    if (is_new || attribution->effect > top->peak.effect)
        top->peak = *attribution;
    top->peak.share = shares;
    top->times_first += is_first;
}

/* Ranks first the metric that was most often the first reason, and the others by their shares. */
static void rank_metrics(struct episode *episode, struct top_metric *top_metrics, size_t count,
                         double windows)
{
    qsort(top_metrics, count, sizeof *top_metrics, by_share);
    size_t best = 0;
    for (size_t i = 0; i < count; i++)
        best = top_metrics[i].times_first > top_metrics[best].times_first ? i : best;
    episode->top_count = min_size(count, MAX_TOP_METRICS);
    for (size_t i = 0; i < episode->top_count; i++) {
        struct top_metric *top = &episode->top_metrics[i];
        *top = top_metrics[i == 0 ? best : i - (i <= best)];
        top->peak.share /= windows;
        top->scale = 1;
        top->group = i;
        top->typical = top->healthy_low = top->healthy_high = NAN;
    }
}

static void aggregate_windows(struct episode *episode, const struct verdict_log *log)
{
    struct top_metric *top_metrics = NEW(struct top_metric, log->terms.count);
    size_t *places = NEW(size_t, log->terms.count), count = 0; /* in `top_metrics`, plus 1 */
    double agreeing = 0;
    episode->score_ratio = NAN;
    for (size_t at = episode->first; at < episode->first + episode->count; at++) {
        const struct predicted_window *window = &log->windows[at];
        if (window->verdict != episode->verdict)
            continue;
        agreeing++;
        episode->confidence += window->confidence;
        episode->score_ratio = fmax(episode->score_ratio, window->score_ratio);
        for (size_t i = 0; i < window->attribution_count; i++) {
            const struct attribution *attribution =
                &log->attributions[window->first_attribution + i];
            bool is_new = !places[attribution->metric];
            if (is_new)
                places[attribution->metric] = ++count;
            add_attribution(&top_metrics[places[attribution->metric] - 1], attribution, i == 0,
                            is_new);
        }
    }
    episode->confidence /= agreeing;
    rank_metrics(episode, top_metrics, count, agreeing);
    free(top_metrics);
    free(places);
}

/* Quotes the latest of the most confident windows, as that has seen the most of the fault. It must
 * name the episode's first culprit, because a later one may only have joined in. */
static void quote_evidence(struct episode *episode, const struct verdict_log *log)
{
    const struct predicted_window *best = NULL, *gravest = NULL;
    for (size_t at = episode->first; at < episode->first + episode->count; at++) {
        const struct predicted_window *window = &log->windows[at];
        if (window->verdict != episode->verdict)
            continue;
        if (!gravest || compare_assessments(window->assessment, gravest->assessment) > 0)
            gravest = window;
        if (!best || (window->culprit == best->culprit ? !(window->confidence < best->confidence)
                                                       : best->culprit == NOT_FOUND))
            best = window;
    }
    if (best && best->evidence != NOT_FOUND)
        episode->evidence.text = log->statements.items[best->evidence];
    if (best && best->culprit != NOT_FOUND)
        episode->culprit = log->statements.items[best->culprit];
    if (gravest && gravest->advice != NOT_FOUND)
        episode->advice = log->statements.items[gravest->advice];
    if (gravest)
        episode->assessment = gravest->assessment;
}

static struct episode episode_of(const struct verdict_log *log, size_t first, size_t end,
                                 size_t verdict)
{
    struct episode episode = {.node = log->windows[first].node,
                              .verdict = verdict,
                              .first = first,
                              .count = end - first,
                              .start = window_follows(log, first) ? boundary_before(log, first)
                                                                  : log->windows[first].start,
                              .end = window_follows(log, end) ? boundary_before(log, end)
                                                              : log->windows[end - 1].end};
    aggregate_windows(&episode, log);
    quote_evidence(&episode, log);
    return episode;
}

/* A check names a fault some time after it began, and says when that was. The episode starts then,
 * but not before the log, nor within the node's episode before it. */
static void backdate(struct report *report, struct episode *episode)
{
    double since = report->log.windows[episode->first].since, earliest = report->extent.start;
    if (episode != report->episodes && episode[-1].node == episode->node)
        earliest = episode[-1].end;
    if (since < episode->start)
        episode->start = fmin(episode->start, fmax(since, earliest));
    episode->evidence.time = episode->start;
}

/* Splits an alarm into episodes where another verdict takes over. Unlike a vote, this does not
 * delay an episode's start. */
static void add_episodes(struct report *report, size_t first, size_t end, size_t least)
{
    const struct verdict_log *log = &report->log;
    size_t steady = next_steady(log, first, end, HEALTHY_VERDICT, least);
    steady = steady < end ? steady : first;
    while (first < end) {
        size_t verdict = log->windows[steady].verdict;
        steady = next_steady(log, steady, end, verdict, least);
        RESERVE(report->episodes, report->capacity, report->count + 1);
        report->episodes[report->count] = episode_of(log, first, steady, verdict);
        backdate(report, &report->episodes[report->count++]);
        first = steady;
    }
}

static double severity(const struct episode *episode)
{
    return (double)episode->count * fmax(episode->confidence, 0.01) * fmax(episode->score_ratio, 1);
}

static void mark_most_severe(struct report *report, size_t most)
{
    struct episode *all = report->episodes;
    for (size_t place = 0; place < min_size(most, report->count); place++) {
        size_t best = 0;
        for (size_t i = 0; i < report->count; i++)
            if (!all[i].detailed &&
                (all[best].detailed || severity(&all[i]) > severity(&all[best])))
                best = i;
        all[best].detailed = true;
        report->gravest = place == 0 ? &all[best] : report->gravest;
    }
}

static struct episode *all_clear_of(const struct verdict_log *log)
{
    size_t first = 0;
    for (size_t at = 0; at < log->count; at++)
        first =
            log->windows[at].fault_probability > log->windows[first].fault_probability ? at : first;
    size_t node = log->windows[first].node, end = first;
    while (first > 0 && log->windows[first - 1].node == node)
        first--;
    while (end < log->count && log->windows[end].node == node)
        end++;
    struct episode *all_clear = NEW(struct episode, 1);
    *all_clear = episode_of(log, first, end, HEALTHY_VERDICT);
    all_clear->detailed = true;
    return all_clear;
}

void report_find_episodes(struct report *report, size_t least, size_t detailed)
{
    const struct verdict_log *log = &report->log;
    if (least == 0)
        least = log->is_of_steps ? 1 : 2;
    report->extent.start = INFINITY;
    report->extent.end = -INFINITY;
    for (size_t at = 0; at < log->count; at++) {
        report->extent.start = fmin(report->extent.start, log->windows[at].start);
        report->extent.end = fmax(report->extent.end, log->windows[at].end);
    }
    for (size_t first = 0, end; first < log->count; first = end) {
        end = first + 1;
        if (log->windows[first].verdict == HEALTHY_VERDICT)
            continue;
        end = alarm_end(log, first, least);
        bool whole_segment = !window_follows(log, first) && !window_follows(log, end);
        if (end - first >= least || whole_segment)
            add_episodes(report, first, end, least);
        else
            report->brief_alarms++;
    }
    mark_most_severe(report, detailed);
    if (report->count == 0)
        report->all_clear = all_clear_of(log);
}

void report_free(struct report *report)
{
    for (size_t i = 0; i < report->count; i++)
        free(report->episodes[i].samples);
    if (report->all_clear)
        free(report->all_clear->samples);
    free(report->all_clear);
    free(report->episodes);
    verdict_log_free(&report->log);
}
