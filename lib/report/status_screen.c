#include "report/status_screen.h"

#include "frame/check_detail.h"
#include "frame/evidence.h"
#include "frame/keys.h"
#include "frame/prediction.h"
#include "report/load_lines.h"
#include "report/usage_lines.h"
#include "text/escape.h"
#include "text/timestamp.h"
#include "text/wrap.h"

enum { MOST_OTHERS = 4 };

static const char *verdict_of(const struct row *row)
{
    return text_or(row_text(row, prediction_columns_of(row->schema).predicted_slot),
                   VERDICT_NO_DATA);
}

static struct evidence evidence_of(const struct row *row)
{
    struct evidence_slots slots = evidence_slots_of(row->schema);
    return row_evidence(row, &slots);
}

enum service_state present_state(const struct present *present)
{
    const char *verdict = verdict_of(present->verdict);
    if (verdict_lacks_data(verdict))
        return STATE_UNKNOWN;
    return same_text(verdict, VERDICT_HEALTHY)
               ? STATE_OK
               : state_of_severity(assess_verdict(verdict, evidence_of(present->verdict).assessment,
                                                  has_step_verdicts(present->verdict->schema))
                                       .severity);
}

/* Takes the text out of `line`. */
static void add_paragraph(struct buf *to, struct buf *line, size_t indent,
                          struct screen_style style)
{
    struct buf printable = {0};
    add_printable_text(&printable, buf_text(line));
    buf_add_char(&printable, '\n');
    add_wrapped(to, buf_text(&printable), (struct wrapping){0, indent, indent + 2, style.columns});
    buf_free(&printable);
    line->length = 0;
}

static const char *detail_of(const struct row *row, size_t column)
{
    return row_text(row, schema_field(row->schema, detail_column_names[column]));
}

/* On a terminal the evidence gets a line of its own. */
static void add_headline(struct buf *to, const struct present *present, struct screen_style style)
{
    static const char *const colours[] = {
        [STATE_OK] = "32", [STATE_WARNING] = "33", [STATE_CRITICAL] = "31", [STATE_UNKNOWN] = "35"};
    const struct row *row = present->verdict;
    struct evidence evidence = evidence_of(row);
    enum service_state state = present_state(present);
    const char *node = text_or(row_text(row, key_slots_of(row->schema).node), "the node");
    struct buf line = {0};
    if (style.has_colour)
        buf_add_format(to, "\033[1;%sm", colours[state]);
    if (state == STATE_OK)
        buf_add_format(&line, "OK: no fault found on %s", node);
    else
        buf_add_format(&line, "%s: %s on %s", service_state_names[state], verdict_of(row), node);
    if (style.columns) {
        add_printable_text(to, buf_text(&line));
        buf_add_text(to, style.has_colour ? "\033[m\n" : "\n");
        line.length = 0;
    }
    if (state != STATE_OK && evidence.sentence)
        buf_add_format(&line, "%s%s.", line.length ? ". " : "", evidence.sentence);
    if (unnamed_culprit(evidence.sentence, evidence.culprit))
        buf_add_format(&line, " Culprit: %s.", evidence.culprit);
    if (line.length)
        add_paragraph(to, &line, style.columns ? 2 : 0, style);
    if (is_fault(evidence.assessment) && state != STATE_UNKNOWN) {
        add_assessment_words(&line, evidence.assessment);
        buf_add_char(&line, '.');
        if (evidence.advice)
            buf_add_format(&line, " Look at %s.", evidence.advice);
        add_paragraph(to, &line, 2, style);
    }
    buf_free(&line);
}

static void add_others(struct buf *to, const struct row *row, struct screen_style style)
{
    struct buf line = {0};
    size_t count = 0;
    for (const char *at = detail_of(row, DETAIL_OTHERS), *end; at && *at;
         at = end + (*end != '\0')) {
        end = strchrnul(at, '\n');
        if (++count > MOST_OTHERS)
            continue;
        buf_add_format(&line, "Also %.*s.", (int)(end - at), at);
        add_paragraph(to, &line, 2, style);
    }
    if (count > MOST_OTHERS)
        buf_add_format(to, "  And %zu more, which --to jsonl lists.\n", count - MOST_OTHERS);
    buf_free(&line);
}

static void add_checks(struct buf *to, const char *heading, const char *names)
{
    if (!names)
        return;
    buf_add_format(to, "%s%s ", to->length ? " " : "", heading);
    for (; *names; names++)
        buf_add(to, *names == ' ' ? ", " : names, *names == ' ' ? 2 : 1);
    buf_add_char(to, '.');
}

static void add_coverage(struct buf *to, const struct row *row, struct screen_style style)
{
    struct buf line = {0};
    buf_add_text(&line, text_or(style.remark, ""));
    add_checks(&line, "Too early to judge", detail_of(row, DETAIL_EARLY));
    add_checks(&line, "Could not check", detail_of(row, DETAIL_UNCHECKED));
    if (line.length) {
        buf_add_text(to, style.has_colour ? "\n\033[2m" : "\n");
        add_paragraph(to, &line, 0, style);
        buf_add_text(to, style.has_colour ? "\033[m" : "");
    }
    buf_free(&line);
}

void add_status_screen(struct buf *to, const struct present *present, struct screen_style style)
{
    size_t start = to->length;
    add_headline(to, present, style);
    add_others(to, present->verdict, style);
    if (present_sample(present)) {
        add_load_lines(to, &present->signals, present_sample(present), style.is_utf8);
        add_usage_lines(to, present_sample(present));
    }
    add_coverage(to, present->verdict, style);
    /* Nagios would take what follows this for figures. */
    for (char *at = to->data + start; at < to->data + to->length; at++)
        *at = (char)(*at == '|' ? '_' : *at);
}
