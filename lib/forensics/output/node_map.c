#include "forensics/output/node_map.h"

#include "base/note.h"
#include "forensics/output/trace_plots.h"
#include "report/canvas.h"
#include "report/html.h"
#include "text/hostlist.h"

/* With the rest of the page, the map stays under 5 MB. */
enum { MAP_BYTES = 3500000, ROW_BYTES = 130 };
enum { MOST_QUIET_ROWS = 1000, OPEN_ROWS = 6, FINE_TIMELINES = 24, AXIS_PIXELS = 560 };

static const char styles[] =
    "<style>.map summary,.map .axis{display:flex;gap:8px;align-items:center;font-size:13px;"
    "line-height:17px}.map summary{cursor:pointer;list-style:none}"
    ".map summary:hover,.map [open]>summary{font-weight:700}"
    ".map summary>span,.axis>span{flex:0 0 min(9em,28%);overflow:hidden;text-overflow:ellipsis;"
    "white-space:nowrap}.map s{position:relative;flex:1;height:13px;text-decoration:none;"
    "background:var(--rule);print-color-adjust:exact}"
    ".map s b{position:absolute;height:100%;min-width:3px;background:var(--c)}"
    ".axis{margin-top:10px}.axis s{background:none;height:18px}"
    ".axis u{position:absolute;translate:-50%;text-decoration:none;white-space:nowrap;"
    "color:var(--quiet);font-size:11px}.map ul{font-size:13px;margin:4px 0}"
    ".map [open]{margin-bottom:14px}.map details{break-inside:avoid}"
    "#controls{margin-top:10px}#controls *{font:inherit;max-width:100%;margin:2px 8px 2px 0}"
    "@media (max-width:600px){.axis u:nth-child(even){display:none}}"
    "@media print{#controls{display:none}}</style>\n";

/* The page is whole without it. A test checks the hash. */
static const char script[] =
    "const get=id=>document.getElementById(id),rows=[...get('nodes').children],"
    "name=row=>row.querySelector('span').textContent,"
    "texts=rows.map(row=>(name(row)+' '+(row.querySelector('ul')?.textContent||'')).toLowerCase()),"
    "names=new Intl.Collator('en',{numeric:true}),"
    "orders={gravest:()=>0,name:(a,b)=>names.compare(name(a),name(b)),"
    "latest:(a,b)=>b.dataset.t-a.dataset.t,most:(a,b)=>b.dataset.n-a.dataset.n};"
    "get('controls').hidden=false;"
    "get('order').onchange=e=>{const all=new DocumentFragment;"
    "for(const row of[...rows].sort(orders[e.target.value]))all.append(row);"
    "get('nodes').append(all)};"
    "get('filter').oninput=e=>{const words=e.target.value.toLowerCase().split(' ');"
    "rows.forEach((row,i)=>row.hidden=!words.every(word=>texts[i].includes(word)))}";
static const char script_hash[] = "uZV/UXDMhy6K55SbJR9l/guDfWCXTQSqRSPCBQnS2pI=";

static const char controls[] =
    "<p id=controls hidden><input id=filter type=search size=34 aria-label=filter "
    "placeholder=\"node, verdict, severity, job or user\"><select id=order aria-label=order>"
    "<option value=gravest>the gravest first<option value=name>by name"
    "<option value=latest>the latest first<option value=most>the most findings "
    "first</select></p>\n";

struct map_row {
    size_t node, count;
    const struct finding **findings; /* the gravest first */
    struct buf head, body;
};

/* Returns the rows, the worst first, and their number. They point into `findings`. */
static struct map_row *rank_rows(const struct investigation *investigation,
                                 const struct finding **findings, size_t *count)
{
    size_t nodes = investigation->node_names.count, *places = NEW(size_t, nodes), placed = 0;
    struct map_row *rows = NEW(struct map_row, nodes);
    const struct finding_list *all = &investigation->findings;
    const struct incident_list *incidents = &investigation->incidents;
    /* What befell many nodes says little of any one. */
    for (int is_common = 0; is_common <= 1; is_common++) {
        for (const struct incident *at = incidents->items; at < incidents->items + incidents->count;
             at++) {
            for (size_t i = 0; i < at->count && at->is_common == is_common; i++) {
                size_t node = at->members[i]->node;
                if (!places[node])
                    rows[(places[node] = ++*count) - 1].node = node;
                rows[places[node] - 1].count++;
            }
        }
    }
    for (size_t i = 0; i < all->count; i++) {
        struct map_row *row = &rows[places[all->items[i].node] - 1];
        if (!row->findings) {
            row->findings = findings + placed;
            placed += row->count;
            row->count = 0;
        }
        row->findings[row->count++] = &all->items[i];
    }
    for (size_t node = 0; node < nodes; node++)
        if (!places[node])
            rows[(*count)++].node = node;
    free(places);
    return rows;
}

static void add_mark(struct buf *to, const struct extent *extent, const struct finding *finding)
{
    struct canvas strip = {.right = 100, .start = extent->start, .end = extent->end};
    double left = fmin(canvas_x(&strip, finding->span.start), 99.7);
    buf_add_format(to, "<b class=%s style=left:%.1f%%;width:%.1f%%></b>",
                   detection_colour(finding->lead, finding->assessment.severity), left,
                   fmax(canvas_x(&strip, finding->span.end) - left, 0));
}

static void add_item(struct buf *to, const struct document *document, const struct finding *finding)
{
    buf_add_format(to, "<li><a href=#%s>%zu</a>. ", entry_anchor(document, finding->incident).text,
                   finding->incident);
    add_html_text(to, finding->verdict);
    buf_add_format(to, ", %s, %s", text_or(severity_names[finding->assessment.severity], ""),
                   phrase_time(document->extent, finding->span.start, NAN).text);
    add_element(to, ", job ", finding->job, "");
    add_element(to, " of ", finding->user, "");
}

/* Has as many of the findings as fit into so many bytes, and at least one. */
static void fill_row(struct map_row *row, const struct document *document,
                     const struct investigation *investigation, size_t bytes)
{
    double latest = document->extent->start;
    size_t shown = 0;
    for (size_t i = 0; i < row->count; i++)
        latest = fmax(latest, row->findings[i]->span.end);
    for (; shown < row->count && (!shown || 2 * (ROW_BYTES + row->body.length) < bytes); shown++) {
        buf_add_text(&row->body, shown ? "" : "<ul>");
        add_item(&row->body, document, row->findings[shown]);
    }
    if (shown < row->count)
        buf_add_format(&row->body, "<li>and %zu more", row->count - shown);
    buf_add_text(&row->body, shown ? "</ul>" : "");
    buf_add_format(&row->head, " data-t=%.0f data-n=%zu>", latest - document->extent->start,
                   row->count);
    add_element(&row->head, "<summary><span>", investigation->nodes[row->node].name, "</span><s>");
    /* The gravest is drawn last, over the others. */
    for (size_t i = shown; i-- > 0;)
        add_mark(&row->head, document->extent, row->findings[i]);
    buf_add_text(&row->head, "</s></summary>");
}

/* Returns how many nodes have samples and no timeline. */
static size_t draw_timelines(struct map_row *rows, size_t count, const struct document *document,
                             const struct investigation *investigation)
{
    size_t bytes = 0, left_out = 0;
    for (size_t i = 0; i < count; i++)
        bytes += rows[i].head.length + rows[i].body.length + sizeof "<details></details>";
    for (size_t i = 0; i < count; i++) {
        size_t before = rows[i].body.length;
        if (investigation->has_findings && trace_of(investigation, rows[i].node)->count == 0)
            continue;
        left_out += bytes >= MAP_BYTES;
        if (bytes < MAP_BYTES)
            draw_overview(&rows[i].body, document, investigation, rows[i].node,
                          i < OPEN_ROWS ? 1 : fmin((double)count / FINE_TIMELINES, 6));
        bytes += rows[i].body.length - before;
    }
    return left_out;
}

static void add_axis(struct buf *to, const struct extent *extent)
{
    struct canvas axis = {.right = AXIS_PIXELS, .start = extent->start, .end = extent->end};
    struct tick ticks[MAX_TICKS];
    buf_add_text(to, "<div class=axis><span></span><s>");
    for (size_t i = 0, count = canvas_ticks(&axis, ticks); i < count; i++)
        buf_add_format(to, "<u style=left:%.1f%%>%s</u>", 100 * ticks[i].x / AXIS_PIXELS,
                       ticks[i].label.text);
    buf_add_text(to, "</s></div>\n");
}

static void add_quiet_nodes(struct buf *to, const struct investigation *investigation,
                            const struct map_row *rows, size_t count)
{
    const char **names = NEW(const char *, count);
    struct buf hosts = {0};
    for (size_t i = 0; i < count; i++)
        names[i] = investigation->nodes[rows[i].node].name;
    add_hostlist(&hosts, names, count);
    buf_add_format(to,
                   "<details class=\"whole next\"><summary>%zu node%s with no finding</summary>",
                   count, plural(count));
    add_element(to, "<p class=small>", buf_text(&hosts), "</p></details>\n");
    buf_free(&hosts);
    free(names);
}

void add_node_map(struct document *document, const struct investigation *investigation)
{
    if (!(document->extent->start < document->extent->end))
        return;
    const struct finding **findings =
        NEW(const struct finding *, investigation->findings.count + 1);
    size_t count = 0;
    struct map_row *rows = rank_rows(investigation, findings, &count);
    size_t drawn = count;
    while (count > MOST_QUIET_ROWS && drawn > 0 && rows[drawn - 1].count == 0)
        drawn--;
    for (size_t i = 0; i < drawn; i++)
        fill_row(&rows[i], document, investigation, MAP_BYTES / drawn);
    size_t left_out = draw_timelines(rows, drawn, document, investigation);

    struct buf *to = &document->page_overview;
    buf_add_format(
        to,
        "%s<section class=\"map long\"><h2>Nodes against time</h2>\n"
        "<p class=\"key quiet\"><span><i class=v0></i>critical</span><span><i class=v3></i>"
        "warning</span><span><i class=v2></i>no data, a service, or unlike its "
        "peers</span><span><i class=v1></i>"
        "unusual</span>A row opens its node's timeline.</p>\n%s",
        styles, controls);
    add_axis(to, document->extent);
    buf_add_text(to, "<div id=nodes>");
    for (struct map_row *row = rows; row < rows + drawn; row++) {
        bool is_first = row < rows + OPEN_ROWS && (row->count > 0 || row == rows);
        buf_add_text(to, !is_first            ? "<details"
                         : count <= OPEN_ROWS ? "<details open"
                                              : "<details class=whole");
        buf_add(to, row->head.data, row->head.length);
        buf_add(to, row->body.data, row->body.length);
        buf_add_text(to, "</details>\n");
        buf_free(&row->head);
        buf_free(&row->body);
    }
    buf_add_text(to, "</div>");
    if (drawn < count)
        add_quiet_nodes(to, investigation, rows + drawn, count - drawn);
    if (left_out > 0)
        buf_add_format(
            to,
            "<p class=\"next quiet\">The last %zu rows have no timeline, to keep the page "
            "small; --where node=NAME draws one.</p>",
            left_out);
    buf_add_text(to, "</section>\n");
    document->script = script;
    document->script_hash = script_hash;
    free(rows);
    free(findings);
}
