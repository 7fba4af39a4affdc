/* The replay as text, and as rows. */
#include "forensics/drains/replay.h"

#include "base/clock.h"
#include "base/note.h"
#include "base/quantile.h"
#include "stream/table_builder.h"
#include "text/escape.h"
#include "text/units.h"

enum { MOST_LISTED = 8, FEWEST_TELLING = 30 };

static const char *const outcome_names[REPLAY_OUTCOMES] = {"foreseen", "late",  "warned",
                                                           "missed",   "added", "unjudged"};

static void add_listed(struct buf *to, const struct replayed_drain *drain,
                       const struct investigation *investigation)
{
    struct buf line = {0};
    buf_add_format(&line, "   %s, %s", investigation->nodes[drain->node].name,
                   phrase_time(&investigation->extent, drain->span.start, NAN).text);
    if (drain->reason)
        buf_add_format(&line, " (%s)", drain->reason);
    if (drain->fault)
        buf_add_format(&line, ": %s", drain->fault->verdict);
    if (drain->lead == 0) {
        buf_add_text(&line, ", at the same time");
    } else if (!isnan(drain->lead)) {
        buf_add_text(&line, ", ");
        add_rounded_duration(&line, fabs(drain->lead));
        buf_add_text(&line, drain->lead > 0 ? " before" : " after");
    } else {
        buf_add_text(&line, ", for ");
        add_rounded_duration(&line, span_length(drain->span));
    }
    add_printable_text(to, buf_text(&line));
    buf_add_char(to, '\n');
    buf_free(&line);
}

static void add_group(struct buf *to, const struct replayed_drain *first, size_t count,
                      const struct investigation *investigation)
{
    static const char *const headings[REPLAY_OUTCOMES][2] = {
        [FORESEEN] = {"Foreseen", "in which a faulty node took jobs"},
        [LATE] = {"Asked for only later", "of drains"},
        [WARNED] = {"Warned of, with no drain", "of drains"},
        [MISSED] = {"Missed", "of drains"},
        [ADDED] = {"Added", "that the site would have lost"},
        [UNJUDGED] = {"Begun before the logs", "of drains"}};
    double *leads = NEW(double, count), seconds = 0;
    for (size_t i = 0; i < count; i++) {
        leads[i] = fmax(first[i].lead, 0);
        seconds += first[i].seconds;
    }
    buf_add_format(to, "\n%s: %zu, with ", headings[first->outcome][0], count);
    add_rounded_number(to, seconds / HOUR_SECONDS);
    buf_add_format(to, " node-hours %s", headings[first->outcome][1]);
    double usual_lead = median(leads, count, MEDIAN_MEAN);
    if (first->outcome == FORESEEN && usual_lead > 0) {
        buf_add_text(to, "; the median lead is ");
        add_rounded_duration(to, usual_lead);
    }
    buf_add_text(to, ".\n");
    for (size_t i = 0; i < min_size(count, MOST_LISTED); i++)
        add_listed(to, &first[i], investigation);
    if (count > MOST_LISTED)
        buf_add_format(to, "   and %zu more; --to table lists all\n", count - MOST_LISTED);
    free(leads);
}

void add_replay_text(struct buf *to, const struct replay *replay,
                     const struct investigation *investigation, const struct site_drains *drains)
{
    size_t counts[REPLAY_OUTCOMES] = {0}, nodes = investigation->node_names.count;
    for (size_t i = 0; i < replay->count; i++)
        counts[replay->items[i].outcome]++;
    size_t judged = drains->count - counts[UNJUDGED];
    const struct extent *extent = &investigation->extent;
    buf_add_format(to,
                   "The checks foresaw %zu of the site's %zu drain%s, and would have added "
                   "%zu.\nOn %zu node%s, %s.\n",
                   counts[FORESEEN], judged, plural(judged), counts[ADDED], nodes, plural(nodes),
                   phrase_span(extent, extent->start, extent->end, NAN).text);
    if (drains->unobserved)
        buf_add_format(to, "Left out %zu drain%s of other nodes or times.\n", drains->unobserved,
                       plural(drains->unobserved));
    for (size_t outcome = 0, first = 0; outcome < REPLAY_OUTCOMES; first += counts[outcome++])
        if (counts[outcome])
            add_group(to, replay->items + first, counts[outcome], investigation);
    if (counts[ADDED]) {
        buf_add_text(to, "\nAn added drain that needs a repair is taken to last ");
        add_rounded_duration(to, replay->repair_seconds);
        buf_add_text(to, " at least. It may be a fault that the site did not notice.\n");
    }
    if (judged == 0)
        buf_add_text(to, "\nThere is no drain to compare with; give the output of sacctmgr -P show "
                         "event too.\n");
    else if (judged < FEWEST_TELLING)
        buf_add_format(
            to, "\nSo few drains give no reliable share: one more moves it by %.0f points.\n",
            100 / (double)judged);
}

int replay_write_rows(const struct replay *replay, const struct investigation *investigation,
                      struct sink *out, struct error *err)
{
    static const char *const texts[] = {"outcome", "reason", "verdict", "evidence"};
    struct table_builder table = {.out = out};
    table_begin(&table);
    table_add_key(&table, "node");
    table_add_time(&table, "start");
    table_add_time(&table, "end");
    table_add_number(&table, "lead_seconds");
    table_add_number(&table, "node_hours");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        table_add_text(&table, texts[i]);
    for (const struct replayed_drain *drain = replay->items; drain != replay->items + replay->count;
         drain++) {
        table_put_text(&table, investigation->nodes[drain->node].name);
        table_put_number(&table, drain->span.start);
        table_put_number(&table, drain->span.end);
        table_put_number(&table, drain->lead);
        table_put_number(&table, drain->seconds / HOUR_SECONDS);
        table_put_text(&table, outcome_names[drain->outcome]);
        table_put_text(&table, drain->reason);
        table_put_text(&table, drain->fault ? drain->fault->verdict : NULL);
        table_put_text(&table, drain->fault ? drain->fault->evidence : NULL);
    }
    return table_end(&table, err);
}
