/* Renders a document as a page. */
#include "io/output.h"
#include "report/document.h"
#include "report/html.h"

enum { FIRST_LISTED = 10, MOST_LISTED = 500, NARRATIVE_LINES = 40 };

#define NOT_LISTED "<p class=quiet>The rest are not listed.</p>"

static void add_heading(struct buf *to, const struct document *document)
{
    const struct extent *extent = document->extent;
    add_element(to, "<title>", document->headline, "</title>\n");
    add_element(to, document->is_of_job ? "<h1 class=sentence>" : "<h1>", document->headline,
                "</h1>\n");
    if (extent->start < extent->end) {
        buf_add_format(to, "<p>%s", phrase_span(extent, extent->start, extent->end, NAN).text);
        add_element(to, "", phrase_zone(extent->start).text, "</p>\n");
    }
    for (size_t i = 0; i < document->remarks.count; i++)
        add_element(to, "<p class=quiet>", document->remarks.items[i], "</p>\n");
}

static void add_items(struct buf *to, const struct document *document, const struct list *list,
                      size_t first, size_t end)
{
    buf_add_text(to, "<ul>\n");
    for (const struct list_item *item = list->items + first; item < list->items + end; item++) {
        add_element(to, "<li>", item->text, "");
        if (item->entry)
            buf_add_format(to, " <a class=quiet href=\"#%s\">(%zu)</a>",
                           entry_anchor(document, item->entry).text, item->entry);
        buf_add_char(to, '\n');
    }
    buf_add_text(to, "</ul>");
}

static void add_lists(struct buf *to, const struct document *document)
{
    buf_add_text(to, document->list_count ? "<div class=lists>\n" : "");
    for (const struct list *list = document->lists; list < document->lists + document->list_count;
         list++) {
        if (list->count == 0 && !list->if_empty)
            continue;
        add_element(to, "<section><h2>", list->heading, "</h2>\n");
        if (list->count == 0)
            add_element(to, "<p class=\"next quiet\">", list->if_empty, "</p>");
        else
            add_items(to, document, list, 0, min_size(list->count, FIRST_LISTED));
        if (list->count > FIRST_LISTED) {
            buf_add_format(to, "<details class=whole><summary>%zu more</summary>",
                           list->count - FIRST_LISTED);
            add_items(to, document, list, FIRST_LISTED, min_size(list->count, MOST_LISTED));
            buf_add_text(to, list->count > MOST_LISTED ? NOT_LISTED "</details>" : "</details>");
        }
        buf_add_text(to, "</section>\n");
    }
    buf_add_text(to, document->list_count ? "</div>\n" : "");
}

static void add_listed(struct buf *to, const struct document *document, size_t number)
{
    const struct entry *entry = &document->entries[number - 1];
    double length = span_length(entry->span);
    if (entry->is_detailed)
        buf_add_format(to, "<tr><td class=nowrap><a href=\"#e%zu\">%zu</a>", number, number);
    else
        buf_add_format(to, "<tr id=r%zu><td class=nowrap>%zu", number, number);
    buf_add_format(to, "<td class=nowrap><i class=%s></i>", entry->colour);
    add_html_text(to, entry->verdict);
    add_element(to, entry->hosts ? "<td class=hosts>" : "<td class=nowrap>",
                document->has_nodes ? text_or(entry->hosts, entry->node) : NULL, "");
    if (document->has_assessments)
        buf_add_format(to, "<td class=nowrap>%s<td class=nowrap>%s<td class=nowrap>%s",
                       text_or(severity_names[entry->assessment.severity], ""),
                       text_or(scope_names[entry->assessment.scope], ""),
                       text_or(action_names[entry->assessment.action], ""));
    buf_add_format(to, "<td class=nowrap>%s<td class=nowrap>%s",
                   phrase_time(document->extent, entry->span.start, NAN).text,
                   length > 0 ? phrase_duration(document->extent, length).text : "");
    add_element(to, "<td class=gist>", text_or(entry->gist, ""), "\n");
}

static void add_table(struct buf *to, const struct document *document, size_t first, size_t end)
{
    buf_add_format(
        to, "<div class=list><table>\n<tr><th><th>Verdict%s%s<th>Start<th>Length<th>Evidence\n",
        document->has_nodes ? "<th>Node" : "",
        document->has_assessments ? "<th>Severity<th>Scope<th>Action" : "");
    for (size_t i = first; i < end; i++)
        if (i < MOST_LISTED || document->entries[i].is_detailed)
            add_listed(to, document, i + 1);
    buf_add_text(to, "</table></div>\n");
}

static void add_list(struct buf *to, const struct document *document)
{
    size_t count = document->count + document->left_out;
    buf_add_format(to, "<section class=long><h2>%s</h2>\n",
                   text_or(document->entries_heading, "Episodes"));
    add_table(to, document, 0, min_size(count, FIRST_LISTED));
    if (count > FIRST_LISTED) {
        buf_add_format(to, "<details class=whole><summary>%zu more</summary>\n",
                       count - FIRST_LISTED);
        add_table(to, document, FIRST_LISTED, document->count);
        buf_add_text(to, count > MOST_LISTED ? NOT_LISTED : "");
        buf_add_text(to, "</details>\n");
    }
    buf_add_text(to, "</section>\n");
}

static void add_narrative(struct buf *to, const struct document *document,
                          const struct entry *entry)
{
    double previous = NAN;
    buf_add_text(to, "<table class=story>\n");
    for (size_t i = 0; i < entry->line_count; i++) {
        const struct narrative_line *line = &entry->lines[i];
        if (!is_in_short_narrative(entry->lines, entry->line_count, i, NARRATIVE_LINES))
            continue;
        buf_add_format(to, "<tr><td class=nowrap>%s<td>",
                       phrase_time(document->extent, line->time, previous).text);
        bool is_bold = line->tells_lead && entry->line_count > 1;
        add_element(to, is_bold ? "<b>" : "", line->text, is_bold ? "</b>\n" : "\n");
        previous = line->time;
    }
    buf_add_text(to, "</table>\n");
}

void page_add_figures(struct buf *to, const struct entry *entry)
{
    bool has_plots = false;
    buf_add_text(to, entry->figure_count ? "<div class=plots>\n" : "");
    for (const struct figure *f = entry->figures; f < entry->figures + entry->figure_count; f++) {
        add_element(to, "<figure><figcaption><b>", f->label, "</b> ");
        add_element(to, "", text_or(f->caption, ""), "</figcaption>\n");
        buf_add_text(to, text_or(f->svg, ""));
        add_element(to, "<p class=\"quiet small\">", f->footnote, "</p>");
        buf_add_text(to, "</figure>\n");
        has_plots |= f->svg != NULL;
    }
    buf_add_text(to, entry->figure_count ? "</div>" : "");
    buf_add_text(to, has_plots ? "<p class=\"key quiet\"><span><i class=band></i>usual range</span>"
                               : "");
    if (has_plots && entry->colour)
        buf_add_format(to, "<span><i class=\"shade %s\"></i>this finding</span>", entry->colour);
    buf_add_text(to, has_plots ? "</p></section>\n" : "</section>\n");
}

static void add_detail(struct buf *to, const struct document *document, size_t number)
{
    const struct entry *entry = &document->entries[number - 1];
    char *name = entry_name(document, entry);
    buf_add_format(to, "<section id=e%zu><h2>%zu. <i class=%s></i>", number, number, entry->colour);
    add_element(to, "", name, "</h2>\n");
    free(name);
    buf_add_format(to, "<p class=quiet>%s</p>\n", phrase_entry_span(document, entry).text);
    add_element(to, "<p class=next><b>", entry->summary, ".</b></p>\n");
    add_element(to, "<p class=next>On ", entry->summary ? entry->node : NULL, ":</p>\n");
    if (entry->line_count > 0)
        add_narrative(to, document, entry);
    add_element(to, "<p class=next>", entry->job, ".</p>\n");
    add_element(to, "<p class=next>", entry->conclusion, ".</p>\n");
    add_element(to, "<p class=next><b>Look at</b> ", entry->advice, ".</p>\n");
    page_add_figures(to, entry);
}

static void add_lines(struct buf *to, const char *heading, const struct names *lines)
{
    if (lines->count == 0)
        return;
    buf_add_format(to, "<section><h2>%s</h2>\n<ul>\n", heading);
    for (size_t i = 0; i < min_size(lines->count, MOST_LISTED); i++)
        add_element(to, "<li>", lines->items[i], "\n");
    buf_add_text(to, "</ul></section>\n");
}

int document_write_page(const struct document *document, const char *path, struct error *err)
{
    struct buf page = {0};
    add_html_head(&page, document->script_hash);
    add_heading(&page, document);
    add_lists(&page, document);
    if (document->count > 0)
        add_list(&page, document);
    else if (!document->is_of_job)
        add_lines(&page, "What was checked", &document->coverage);
    buf_add(&page, document->page_overview.data, document->page_overview.length);
    for (size_t i = 0; i < document->count; i++)
        if (document->entries[i].is_detailed)
            add_detail(&page, document, i + 1);
    add_lines(&page, "Context", &document->context);
    if (document->count > 0 || document->is_of_job)
        add_lines(&page, "What was checked", &document->coverage);
    if (document->script)
        buf_add_format(&page, "<script>%s</script>\n", document->script);
    buf_add_text(&page, "</html>\n");
    return write_whole_file(&page, path, err);
}
