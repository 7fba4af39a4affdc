#include "forensics/output/finding_page.h"

#include "base/note.h"
#include "forensics/output/trace_plots.h"
#include "forensics/output/words.h"
#include "io/output.h"
#include "report/html.h"

enum {
    FIRST_LISTED = 10,
    MOST_LISTED = 500,
    MOST_DETAILED = 20,
    MOST_NODES = 6,
    NARRATIVE_LINES = 40
};

/* Adds the text between two tags, and empties it. */
static void move_element(struct buf *to, const char *open, struct buf *text, const char *close)
{
    add_element(to, open, buf_text(text), close);
    buf_free(text);
}

static void add_heading(struct buf *to, const struct investigation *investigation)
{
    const struct extent *extent = &investigation->extent;
    struct buf headline = {0};
    add_headline(&headline, investigation);
    add_element(to, "<title>", buf_text(&headline), "</title>\n");
    move_element(to, "<h1>", &headline, "</h1>\n");
    if (extent->start < extent->end) {
        buf_add_format(to, "<p>%s", phrase_span(extent, extent->start, extent->end, NAN).text);
        add_element(to, "", phrase_zone(extent->start).text, "</p>\n");
    }
    for (size_t i = 0; i < investigation->remarks.count; i++)
        add_element(to, "<p class=quiet>", investigation->remarks.items[i], "</p>\n");
}

static const char *gist_of(const struct finding *finding)
{
    for (size_t i = 0; i < finding->narrative_length; i++)
        if (finding->narrative[i].tells_lead)
            return finding->narrative[i].text;
    return "";
}

static void add_listed(struct buf *to, const struct investigation *investigation, size_t first,
                       size_t end)
{
    const struct extent *extent = &investigation->extent;
    bool has_nodes = investigation->node_names.count > 1;
    buf_add_format(to,
                   "<div "
                   "class=list><table>\n<tr><th><th>Finding%s<th>Severity<th>Scope<th>Action<th>"
                   "Start<th>Length<th>Evidence\n",
                   has_nodes ? "<th>Node" : "");
    for (size_t i = first; i < end; i++) {
        const struct finding *finding = &investigation->findings.items[i];
        if (i < MOST_DETAILED)
            buf_add_format(to, "<tr><td class=nowrap><a href=\"#e%zu\">%zu</a>", i + 1, i + 1);
        else
            buf_add_format(to, "<tr id=r%zu><td class=nowrap>%zu", i + 1, i + 1);
        buf_add_format(to, "<td class=nowrap><i class=%s></i>", finding_class(finding));
        add_html_text(to, finding->verdict);
        if (has_nodes)
            add_element(to, "<td class=nowrap>", investigation->nodes[finding->node].name, "");
        struct assessment assessment = finding->assessment;
        buf_add_format(to, "<td class=nowrap>%s<td class=nowrap>%s<td class=nowrap>%s",
                       severity_names[assessment.severity],
                       text_or(scope_names[assessment.scope], ""), action_names[assessment.action]);
        buf_add_format(to, "<td class=nowrap>%s<td class=nowrap>%s",
                       phrase_time(extent, finding->span.start, NAN).text,
                       span_length(finding->span) > 0
                           ? phrase_duration(extent, span_length(finding->span)).text
                           : "");
        add_element(to, "<td>", gist_of(finding),
                    finding->was_drained ? "; the node was drained\n" : "\n");
    }
    buf_add_text(to, "</table></div>\n");
}

static void add_list(struct buf *to, const struct investigation *investigation)
{
    size_t count = investigation->findings.count;
    buf_add_text(to, "<section><h2>Findings, the gravest first</h2>\n");
    add_listed(to, investigation, 0, min_size(count, FIRST_LISTED));
    if (count > FIRST_LISTED) {
        buf_add_format(to, "<details><summary>%zu more</summary>\n", count - FIRST_LISTED);
        add_listed(to, investigation, FIRST_LISTED, min_size(count, MOST_LISTED));
        buf_add_text(to, count > MOST_LISTED
                             ? "<p class=quiet>The rest are not listed.</p></details>\n"
                             : "</details>\n");
    }
    buf_add_text(to, "</section>\n");
}

static void add_overviews(struct buf *to, const struct investigation *investigation)
{
    size_t count = investigation->node_names.count, troubled = 0,
           *nodes = rank_nodes(investigation, &troubled);
    /* One node with no finding is enough to compare with. */
    size_t drawn = min_size(min_size(count, troubled + 1), MOST_NODES);
    for (size_t i = 0; i < drawn; i++) {
        add_element(to, count > 1 ? "<section><h2>Timeline of " : "<section><h2>Timeline",
                    count > 1 ? investigation->nodes[nodes[i]].name : "", "</h2>\n");
        draw_overview(to, investigation, nodes[i], MOST_DETAILED);
        buf_add_text(to, "</section>\n");
    }
    if (count > drawn)
        buf_add_format(
            to, "<p class=quiet>Not drawn: %zu more node%s; --where node=NAME picks one.</p>\n",
            count - drawn, plural(count - drawn));
    if (investigation->peers.names.count > 0) {
        struct buf table = {0};
        ranking_add_text(&investigation->peers, &table);
        move_element(to, "<section><h2>Among the nodes of a job</h2>\n<pre class=\"list small\">",
                     &table, "</pre></section>\n");
    }
    free(nodes);
}

static void add_narrative(struct buf *to, const struct investigation *investigation,
                          const struct finding *finding)
{
    double previous = NAN;
    buf_add_text(to, "<table class=story>\n");
    for (size_t i = 0; i < finding->narrative_length; i++) {
        const struct narrative_line *line = &finding->narrative[i];
        if (!is_in_short_narrative(finding, i, NARRATIVE_LINES))
            continue;
        buf_add_format(to, "<tr><td class=nowrap>%s<td>",
                       phrase_time(&investigation->extent, line->time, previous).text);
        bool is_bold = line->tells_lead && finding->narrative_length > 1;
        add_element(to, is_bold ? "<b>" : "", line->text, is_bold ? "</b>\n" : "\n");
        previous = line->time;
    }
    buf_add_text(to, "</table>\n");
}

static void add_detail(struct buf *to, const struct investigation *investigation, size_t number)
{
    const struct finding *finding = &investigation->findings.items[number];
    struct buf text = {0};
    buf_add_format(to, "<section id=e%zu><h2>%zu. <i class=%s></i>", number + 1, number + 1,
                   finding_class(finding));
    add_finding_name(&text, investigation, finding);
    move_element(to, "", &text, "</h2>\n");
    buf_add_format(to, "<p class=quiet>%s</p>\n", phrase_finding_span(investigation, finding).text);
    if (!narrative_repeats_reasons(finding))
        add_narrative(to, investigation, finding);
    if (finding->job)
        add_element(to, "<p class=next>", finding->job, ".</p>\n");
    add_finding_assessment(&text, finding);
    move_element(to, "<p class=next>", &text, ".</p>\n");
    if (finding->advice)
        add_element(to, "<p class=next><b>Look at</b> ", finding->advice, ".</p>\n");
    size_t count = finding->is_asked_for ? finding->reason_count
                                         : min_size(finding->reason_count, SHOWN_METRICS);
    buf_add_text(to, count ? "<div class=plots>\n" : "");
    for (size_t i = 0; i < count; i++) {
        add_element(to, "<figure><figcaption><b>",
                    metric_label(&investigation->metrics, finding->reasons[i].metric), "</b> ");
        add_change(&text, investigation, finding->node, &finding->reasons[i]);
        move_element(to, "", &text, "</figcaption>\n");
        draw_reason(to, investigation, finding, &finding->reasons[i]);
        buf_add_text(to, "</figure>\n");
    }
    if (count > 0)
        buf_add_format(to,
                       "</div><p class=\"key quiet\"><span><i class=band></i>usual range</span>"
                       "<span><i class=\"shade %s\"></i>this finding</span></p>",
                       finding_class(finding));
    buf_add_text(to, "</section>\n");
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

int findings_write_page(const struct investigation *investigation, const char *path,
                        struct error *err)
{
    struct buf page = {0};
    struct names coverage = {0};
    list_coverage(investigation, &coverage);
    buf_add_text(&page, html_head);
    add_heading(&page, investigation);
    if (investigation->findings.count > 0)
        add_list(&page, investigation);
    else
        add_lines(&page, "What was checked", &coverage);
    add_overviews(&page, investigation);
    for (size_t i = 0; i < min_size(investigation->findings.count, MOST_DETAILED); i++)
        add_detail(&page, investigation, i);
    add_lines(&page, "Context", &investigation->context);
    if (investigation->findings.count > 0)
        add_lines(&page, "What was checked", &coverage);
    buf_add_text(&page, "</html>\n");
    names_free(&coverage);
    return write_whole_file(&page, path, err);
}
