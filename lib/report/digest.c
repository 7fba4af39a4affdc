#include "report/digest.h"

#include "report/markup.h"
#include "report/phrases.h"
#include "text/escape.h"

static void add_leads(struct buf *to, const struct inquest *inquest, const struct episode *episode)
{
    size_t shown[SHOWN_LEADS], count = shown_leads(&inquest->log, episode, shown), widest = 0;
    char *const *terms = inquest->log.terms.items;
    for (size_t i = 0; i < count; i++)
        widest = max_size(widest, count_characters(terms[episode->leads[shown[i]].peak.metric]));
    for (size_t i = 0; i < count; i++) {
        const struct lead *lead = &episode->leads[shown[i]];
        struct buf finding = {0};
        add_finding(&finding, inquest, lead);
        buf_add_text(to, "    ");
        add_printable_text(to, terms[lead->peak.metric]);
        add_format(to, "%*s  ", (int)(widest - count_characters(terms[lead->peak.metric])), "");
        add_printable_text(to, buf_text(&finding));
        buf_add_char(to, '\n');
        buf_free(&finding);
    }
}

static void add_episode(struct buf *to, const struct inquest *inquest, size_t number)
{
    const struct episode *episode = &inquest->episodes[number];
    add_format(to, "\n%zu. ", number + 1);
    add_printable_text(to, inquest->log.verdicts.items[episode->verdict]);
    if (inquest->log.nodes.count > 1) {
        buf_add_text(to, " on ");
        add_printable_text(to, inquest->log.nodes.items[episode->node]);
    }
    add_format(to, ", %s\n    %s\n", phrase_span(inquest, episode->start, episode->end, NAN).text,
               phrase_certainty(inquest, episode).text);
    add_leads(to, inquest, episode);
}

void digest_add_text(struct buf *to, const struct inquest *inquest, const struct text_list *remarks)
{
    const struct names *nodes = &inquest->log.nodes;
    buf_add_text(to, phrase_outcome(inquest).text);
    if (nodes->count == 1 && *nodes->items[0]) {
        buf_add_text(to, " on ");
        add_printable_text(to, nodes->items[0]);
    }
    add_format(to, ", %s\n", phrase_span(inquest, inquest->start, inquest->end, NAN).text);
    for (size_t i = 0; i < remarks->count; i++) {
        add_printable_text(to, remarks->items[i]);
        buf_add_char(to, '\n');
    }
    size_t hidden = inquest->count - inquest->gravest_count;
    for (size_t i = 0; i < inquest->count; i++)
        if (inquest->episodes[i].detailed)
            add_episode(to, inquest, i);
    if (hidden)
        add_format(to, "\nThese are the %zu gravest; --to table lists all.\n",
                   inquest->gravest_count);
    if (inquest->brief_alarms)
        add_format(to, "%s%s\n", hidden ? "" : "\n", phrase_brief_alarms(inquest).text);
}

/* It takes no rows, and only tells where the writer's text goes. */
struct text_printer {
    struct sink sink;
    struct buf *to;
};

static void free_printer(struct sink *sink)
{
    free(sink);
}

static struct sink *text_printer_new(struct buf *to)
{
    struct text_printer *printer = NEW(struct text_printer, 1);
    *printer = (struct text_printer){.sink.free = free_printer, .to = to};
    return &printer->sink;
}

struct buf *digest_take_output(struct writer *out)
{
    return ((const struct text_printer *)writer_use_printer(out, text_printer_new))->to;
}

static int write_episode(const struct verdict_log *log, const struct episode *episode,
                         const struct schema *schema, struct sink *out, struct error *err)
{
    enum { OWN_FIELDS = 4 };
    const char *node = log->nodes.items[episode->node];
    struct field fields[OWN_FIELDS + SHOWN_LEADS * TEXTS_A_REASON] = {
        {*node ? node : NULL, NAN},
        {NULL, episode->start},
        {NULL, episode->end},
        {log->verdicts.items[episode->verdict], NAN}};
    double numbers[1 + SHOWN_LEADS * NUMBERS_A_REASON] = {episode->confidence};
    size_t shown[SHOWN_LEADS], count = shown_leads(log, episode, shown);
    for (size_t i = count; i < SHOWN_LEADS; i++)
        put_reason(NULL, i, fields + OWN_FIELDS, numbers + 1);
    for (size_t i = 0; i < count; i++) {
        const struct clue *peak = &episode->leads[shown[i]].peak;
        const char *feature = peak->feature == NOT_FOUND ? NULL : log->terms.items[peak->feature];
        put_reason(&(struct metric_reason){log->terms.items[peak->metric], peak->share,
                                           peak->effect, feature, peak->value, peak->low,
                                           peak->high},
                   i, fields + OWN_FIELDS, numbers + 1);
    }
    return sink_row(out, &(struct row){schema, fields, as_cells(numbers)}, err);
}

int digest_write_rows(const struct inquest *inquest, struct sink *out, struct error *err)
{
    struct schema *schema = schema_new(KIND_PREDICTIONS);
    schema_append(schema, "node", TYPE_TEXT, ROLE_KEY);
    schema_append(schema, "start", TYPE_DOUBLE, ROLE_KEY);
    schema_append(schema, "end", TYPE_DOUBLE, ROLE_KEY);
    schema_append(schema, "predicted", TYPE_TEXT, ROLE_VALUE);
    schema_append(schema, "confidence", TYPE_DOUBLE, ROLE_VALUE);
    int status =
        schema_add_reasons(schema, SHOWN_LEADS, err) < 0 ? -1 : sink_header(out, schema, err);
    for (size_t i = 0; i < inquest->count && status == 0; i++)
        status = write_episode(&inquest->log, &inquest->episodes[i], schema, out, err);
    schema_release(schema);
    return status;
}
