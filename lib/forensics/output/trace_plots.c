#include "forensics/output/trace_plots.h"

#include "forensics/output/words.h"
#include "report/html.h"
#include "report/series_plot.h"

enum { WIDTH = 1060, LEFT = 66, RIGHT = 1036, STRIP = 18, LANE = 56, TITLE = 20, AXIS = 22 };
enum { MOST_LANES = 7, MEMORY_LANE = 1, NUMBER_PIXELS = 8, MOST_MARKS = 2000 };

/* A lane shows the first of its signals that the node has. */
static const char *const lanes[][5] = {
    {"cpu.busy", "cpu.load"},
    {"mem.anon", "mem.available"},
    {"disk.busy", "io.write", "io.pressure", "cpu.iowait"},
    {"net.receive", "net.send"},
    {"gpu.busy", "gpu.power", "gpu.temp"},
    {"power.draw", "temp.cpu"},
};

static const char *class_of(const struct detection *detection, enum severity severity)
{
    return severity == SEVERITY_CRITICAL                       ? "v0"
           : !is_harm(detection)                               ? "v1"
           : detection->check || detection->origin == BY_MODEL ? "v3"
                                                               : "v2";
}

const char *finding_class(const struct finding *finding)
{
    return class_of(finding->lead, finding->assessment.severity);
}

static struct unit axis_unit(const struct metric_unit *unit, const struct plot *plot)
{
    if (same_text(unit->name, "share"))
        return (struct unit){0.01, "%"};
    return unit_of_size(same_text(unit->name, "B/s") ? SIZE_BYTES : unit->size,
                        fmax(fabs(plot->low), fabs(plot->high)));
}

static void gather(struct plot *plot, const struct trace *trace, size_t metric)
{
    const float *values = trace_values(trace, metric);
    struct rows rows = trace_rows(trace, (struct span){plot->canvas.start, plot->canvas.end});
    size_t count = values ? rows.end - rows.first : 0, taken = 0;
    double *samples = NEW(double, 2 * count + 1), spacing = INFINITY;
    for (size_t row = rows.first; row < rows.first + count; row++) {
        if (isnan(values[row]))
            continue;
        if (taken > 0)
            spacing = fmin(spacing, trace->times[row] + trace->period / 2 - samples[2 * taken - 2]);
        samples[2 * taken] = trace->times[row] + trace->period / 2;
        samples[2 * taken++ + 1] = values[row];
    }
    plot_gather(plot, samples, taken, 2, 1,
                2 * fmax(trace->period, isfinite(spacing) ? spacing : 0));
    free(samples);
}

static void shade_findings(const struct canvas *canvas, const struct investigation *investigation,
                           size_t node, const struct finding *own)
{
    for (size_t i = 0; i < min_size(investigation->findings.count, MOST_MARKS); i++) {
        const struct finding *finding = &investigation->findings.items[i];
        if (finding->node != node ||
            shared_length(finding->span, (struct span){canvas->start, canvas->end}) < 0 ||
            (finding != own && finding_is_standing(finding)))
            continue;
        char *classes = mem_format("shade %s", finding_class(finding));
        canvas_span(canvas, finding->span.start, finding->span.end,
                    !own || finding == own ? classes : "other");
        free(classes);
    }
}

void draw_reason(struct buf *to, const struct investigation *investigation,
                 const struct finding *finding, const struct difference *reason)
{
    const struct trace *trace = trace_of(investigation, finding->node);
    struct span shown = span_shown(investigation, finding);
    struct plot plot = {
        .canvas = {to, FIGURE_LEFT, FIGURE_RIGHT, 4, FIGURE_HEIGHT - 20, shown.start, shown.end}};
    gather(&plot, trace, reason->metric);
    if (plot.count > 0) {
        plot_fit(&plot, reason->low, reason->high, reason->value);
        buf_add_format(to, "<svg viewBox=\"0 0 %d %d\" role=img ", FIGURE_WIDTH, FIGURE_HEIGHT);
        add_element(to, "aria-label=\"", metric_label(&investigation->metrics, reason->metric),
                    " over time\">");
        canvas_time_axis(&plot.canvas, true);
        plot_value_axis(&plot, axis_unit(&trace->series[reason->metric].unit, &plot));
        if (reason->low <= reason->high)
            plot_band(&plot, reason->low, reason->high);
        shade_findings(&plot.canvas, investigation, finding->node, finding);
        plot_draw(&plot);
        buf_add_text(to, "</svg>\n");
    }
    free(plot.points);
}

static void offer_lane(const struct trace *trace, size_t metric, size_t *chosen, size_t *count)
{
    for (size_t i = 0; i < *count; i++)
        if (chosen[i] == metric)
            return;
    if (*count < MOST_LANES && trace_values(trace, metric))
        chosen[(*count)++] = metric;
}

/* After the main signals come the leading reasons, and if those are few, the first columns. */
static size_t choose_lanes(const struct investigation *investigation, size_t node, size_t *chosen)
{
    const struct trace *trace = trace_of(investigation, node);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(lanes); i++) {
        size_t before = count;
        for (size_t j = 0; lanes[i][j] && count == before; j++)
            offer_lane(trace, names_find(&investigation->metrics.names, lanes[i][j]), chosen,
                       &count);
        /* The signals of memory need the node's size, but an amount can be drawn without it. */
        for (size_t j = quantity_count; i == MEMORY_LANE && count == before && j < trace->width;
             j++)
            if (trace->series[j].unit.size != SIZE_NONE &&
                strcasestr(investigation->metrics.names.items[j], "mem"))
                offer_lane(trace, j, chosen, &count);
    }
    for (size_t i = 0; i < investigation->findings.count; i++)
        if (investigation->findings.items[i].node == node &&
            investigation->findings.items[i].reason_count > 0)
            offer_lane(trace, investigation->findings.items[i].reasons[0].metric, chosen, &count);
    for (size_t metric = quantity_count, few = count < 2; few && metric < trace->width && count < 4;
         metric++)
        offer_lane(trace, metric, chosen, &count);
    return count;
}

/* Moves the canvas down to the next strip, and names it in the margin. */
static void open_strip(struct canvas *canvas, const char *name)
{
    canvas->top = canvas->bottom + 4;
    canvas->bottom = canvas->top + STRIP;
    buf_add_format(canvas->to, "<text class=end x=%d y=%.0f>%s</text>", LEFT - 6,
                   canvas->bottom - 5, name);
    canvas_time_axis(canvas, false);
}

static void add_mark(const struct canvas *canvas, struct span span, const char *classes,
                     const char *title)
{
    add_element(canvas->to, "<g><title>", title, "</title>");
    canvas_span(canvas, span.start, span.end, classes);
    buf_add_text(canvas->to, "</g>");
}

/* The gravest are drawn last, over the others. */
static void draw_findings(struct canvas *canvas, const struct investigation *investigation,
                          size_t node, size_t detailed)
{
    open_strip(canvas, "findings");
    canvas_span(canvas, canvas->start, canvas->end, "other");
    for (int is_standing = 1; is_standing >= 0; is_standing--) {
        for (size_t i = min_size(investigation->findings.count, MOST_MARKS); i-- > 0;) {
            const struct finding *finding = &investigation->findings.items[i];
            if (finding->node != node || finding_is_standing(finding) != is_standing)
                continue;
            char *title = mem_format("%zu. %s, %s", i + 1, finding->verdict,
                                     phrase_finding_span(investigation, finding).text);
            buf_add_format(canvas->to, "<a href=\"#%c%zu\">", i < detailed ? 'e' : 'r', i + 1);
            add_mark(canvas, finding->span, finding_class(finding), title);
            double left = canvas_x(canvas, finding->span.start),
                   right = canvas_x(canvas, finding->span.end);
            if (right - left > NUMBER_PIXELS * (double)strcspn(title, " "))
                buf_add_format(canvas->to, "<text class=\"mid tag\" x=%.1f y=%.0f>%zu</text>",
                               (left + right) / 2, canvas->bottom - 5, i + 1);
            buf_add_text(canvas->to, "</a>");
            free(title);
        }
    }
}

static void draw_events(struct canvas *canvas, const struct investigation *investigation,
                        size_t node)
{
    size_t drawn = 0;
    FOR_EACH_DETECTION(detection, &investigation->nodes[node].detections) {
        bool is_event = detection->origin == BY_EVENT || detection->origin == BY_OPERATOR ||
                        same_text(detection->verdict, "reboot") ||
                        (detection->origin == BY_STATE && detection->state != STATE_UNKNOWN);
        if (drawn == MOST_MARKS || !is_event || detection->span.start < canvas->start ||
            detection->span.start > canvas->end)
            continue;
        if (drawn++ == 0)
            open_strip(canvas, "events");
        char *title = mem_format(
            "%s: %s", phrase_time(&investigation->extent, detection->span.start, NAN).text,
            text_or(detection->evidence, text_or(detection->culprit, "")));
        add_mark(canvas, (struct span){detection->span.start, detection->span.start},
                 class_of(detection, detection->assessment.severity), title);
        free(title);
    }
}

static void draw_jobs(struct canvas *canvas, const struct investigation *investigation, size_t node)
{
    double pixel = (canvas->end - canvas->start) / (RIGHT - LEFT);
    size_t drawn = 0;
    for (size_t i = 0; i < investigation->jobs.count && drawn < MOST_MARKS; i++) {
        const struct job_span *job = &investigation->jobs.items[i];
        if (job->node != node ||
            shared_length(job->span, (struct span){canvas->start, canvas->end}) <= 0)
            continue;
        if (drawn++ == 0)
            open_strip(canvas, "jobs");
        add_mark(canvas, (struct span){job->span.start, job->span.end - pixel}, "job", job->title);
        double left = canvas_x(canvas, job->span.start), right = canvas_x(canvas, job->span.end);
        if (right - left > NUMBER_PIXELS * (double)strlen(job->id)) {
            buf_add_format(canvas->to, "<text class=\"mid lane\" x=%.1f y=%.0f>",
                           (left + right) / 2, canvas->bottom - 5);
            add_element(canvas->to, "", job->id, "</text>");
        }
    }
}

static void draw_lane(struct canvas *canvas, const struct investigation *investigation, size_t node,
                      size_t metric)
{
    const struct trace *trace = trace_of(investigation, node);
    const struct metric_unit *unit = &trace->series[metric].unit;
    canvas->top = canvas->bottom + TITLE + 2;
    canvas->bottom = canvas->top + LANE;
    buf_add_format(canvas->to, "<text class=lane x=%d y=%.0f>", LEFT, canvas->top - 5);
    add_html_text(canvas->to, metric_label(&investigation->metrics, metric));
    if (unit->is_rate || (unit->name && strstr(unit->name, "/s")))
        buf_add_text(canvas->to, ", a second");
    else if (unit->name && !same_text(unit->name, "share") &&
             !strstr(metric_label(&investigation->metrics, metric), unit->name))
        add_element(canvas->to, ", ", unit->name, "");
    buf_add_text(canvas->to, "</text>");
    struct plot plot = {.canvas = *canvas};
    gather(&plot, trace, metric);
    canvas_time_axis(canvas, false);
    shade_findings(canvas, investigation, node, NULL);
    if (plot.count > 0) {
        /* A signal's axis starts at 0, so that its noise does not fill the lane. */
        bool is_signal = metric < quantity_count;
        plot_fit(&plot, is_signal ? 0 : NAN,
                 is_signal ? 2 * trace->series[metric].least_change : NAN, NAN);
        plot_value_axis(&plot, axis_unit(unit, &plot));
        plot_draw(&plot);
    }
    free(plot.points);
}

void draw_overview(struct buf *to, const struct investigation *investigation, size_t node,
                   size_t detailed)
{
    const struct extent *extent = &investigation->extent;
    if (!(extent->start < extent->end))
        return;
    struct buf drawing = {0};
    struct canvas canvas = {&drawing, LEFT, RIGHT, 0, 0, extent->start, extent->end};
    draw_findings(&canvas, investigation, node, detailed);
    draw_events(&canvas, investigation, node);
    draw_jobs(&canvas, investigation, node);
    size_t chosen[MOST_LANES], count = choose_lanes(investigation, node, chosen);
    for (size_t i = 0; i < count; i++)
        draw_lane(&canvas, investigation, node, chosen[i]);
    canvas.top = canvas.bottom;
    canvas_time_axis(&canvas, true);
    buf_add_format(to, "<div class=wide><svg viewBox=\"0 0 %d %.0f\" aria-label=timeline>", WIDTH,
                   canvas.bottom + AXIS);
    buf_add(to, drawing.data, drawing.length);
    buf_add_text(to, "</svg></div>\n");
    buf_free(&drawing);
}
