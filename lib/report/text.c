/* Renders a document for a terminal. */
#include "report/document.h"
#include "text/escape.h"

enum {
    FULL_LINES = 14,  /* once ranked entries have taken these, the others get a line each */
    BRIEF_LINES = 20, /* and after these they are only counted */
    NARRATIVE_LINES = 5,
    FIGURE_LINES = 3,
    CONTEXT_LINES = 6,
    LIST_LINES = 4,
};

static void add_between(struct buf *to, const char *before, const char *text, const char *after)
{
    if (!text)
        return;
    buf_add_text(to, before);
    add_printable_text(to, text);
    buf_add_text(to, after);
}

static void add_figures(struct buf *to, const struct entry *entry, size_t most)
{
    size_t widest = 0, count = min_size(entry->figure_count, most);
    for (size_t i = 0; i < count; i++)
        widest = max_size(widest, display_width(entry->figures[i].label));
    for (const struct figure *f = entry->figures; f < entry->figures + count; f++) {
        add_between(to, "   ", f->label, "");
        if (f->caption)
            buf_add_format(to, "%*s %s ", (int)(widest - display_width(f->label)), "",
                           text_or(f->sparkline, ""));
        add_between(to, "", text_or(f->caption, ""), "\n");
    }
}

static void add_narrative(struct buf *to, const struct document *document,
                          const struct entry *entry)
{
    double previous = entry->span.start;
    size_t left_out = 0;
    for (size_t i = 0; i < entry->line_count; i++) {
        const struct narrative_line *line = &entry->lines[i];
        if (!is_in_short_narrative(entry->lines, entry->line_count, i, NARRATIVE_LINES)) {
            left_out++;
            continue;
        }
        buf_add_text(to, "   ");
        if (entry->line_count > 1)
            buf_add_format(to, "%s  ", phrase_time(document->extent, line->time, previous).text);
        add_between(to, "", line->text, "\n");
        previous = line->time;
    }
    if (left_out > 0)
        buf_add_format(to, "   and %zu more, on the page\n", left_out);
}

static void add_entry(struct buf *to, const struct document *document, size_t number, bool in_full)
{
    const struct entry *entry = &document->entries[number];
    char *name = entry_name(document, entry);
    buf_add_format(to, "%zu. ", number + 1);
    add_printable_text(to, name);
    free(name);
    if (!in_full && entry->line_count == 0 && entry->figure_count > 0)
        add_between(to, " (", entry->figures[0].label, ")");
    buf_add_format(to, ", %s\n", phrase_entry_span(document, entry).text);
    if (!in_full)
        return;
    add_between(to, "   ", entry->summary, ". ");
    add_between(to, "On ", entry->summary ? entry->node : NULL, ":\n");
    add_narrative(to, document, entry);
    add_figures(to, entry,
                document->is_ranked && !document->is_of_instant ? FIGURE_LINES : SIZE_MAX);
    add_between(to, "   ", entry->job, ".\n");
    add_between(to, "   ", entry->conclusion, entry->advice ? "." : ".\n");
    add_between(to, entry->conclusion ? " Look at " : "   Look at ", entry->advice, ".\n");
}

static void add_entries(struct buf *to, const struct document *document)
{
    size_t shown = 0, lines = 0;
    bool was_full = true;
    for (size_t i = 0; i < document->count && lines < BRIEF_LINES; i++) {
        if (!document->entries[i].is_detailed)
            continue;
        size_t from = to->length;
        buf_add_text(to, was_full ? "\n" : "");
        add_entry(to, document, i, was_full = lines < FULL_LINES);
        shown++;
        for (; document->is_ranked && from < to->length; from++)
            lines += to->data[from] == '\n';
    }
    if (shown < document->count)
        buf_add_format(to, "And %zu more; --to table lists all.\n",
                       document->count + document->left_out - shown);
}

static void add_list(struct buf *to, const struct document *document, const struct list *list)
{
    size_t shown = document->is_of_job ? list->count : min_size(list->count, LIST_LINES);
    if (list->count == 0 && list->if_empty)
        buf_add_format(to, "%s: %s.\n", list->heading, list->if_empty);
    else if (list->count > 0)
        buf_add_format(to, "%s:\n", list->heading);
    for (size_t i = 0; i < shown; i++) {
        add_between(to, "   ", list->items[i].text, "");
        if (list->items[i].entry)
            buf_add_format(to, " (%zu)", list->items[i].entry);
        buf_add_char(to, '\n');
    }
    if (shown < list->count)
        buf_add_format(to, "   and %zu more, on the page\n", list->count - shown);
}

void document_add_text(struct buf *to, const struct document *document)
{
    const struct extent *extent = document->extent;
    add_printable_text(to, document->headline);
    if (!document->is_of_instant && isfinite(extent->start) && extent->start < extent->end)
        buf_add_format(to, document->is_of_job ? "\n%s" : ", %s",
                       phrase_span(extent, extent->start, extent->end, NAN).text);
    buf_add_char(to, '\n');
    for (size_t i = 0; i < document->remarks.count; i++)
        add_between(to, "", document->remarks.items[i], "\n");
    buf_add(to, document->text_overview.data, document->text_overview.length);
    buf_add_text(to, document->list_count ? "\n" : "");
    for (size_t i = 0; i < document->list_count; i++)
        add_list(to, document, &document->lists[i]);
    add_entries(to, document);
    size_t context = min_size(document->context.count, CONTEXT_LINES);
    for (size_t i = 0; i < context; i++)
        add_between(to, i ? "" : "\n", document->context.items[i], "\n");
    for (size_t i = 0; i < document->coverage.count && document->count == 0; i++)
        add_between(to, i || context ? "" : "\n", document->coverage.items[i], "\n");
}
