#include "forensics/output/trace_plots.h"

#include "forensics/output/words.h"
#include "report/html.h"
#include "report/series_plot.h"

enum { WIDTH = 1060, LEFT = 66, RIGHT = 1036, STRIP = 18, LANE = 56, TITLE = 20, AXIS = 22 };
enum { MOST_SHOWN_LANES = 7, MEMORY_LANE = 1, MOST_MARKS = 2000 };

/* A lane shows the first of its signals that the node has. */
static const char *const lanes[][5] = {
    {"cpu.busy", "cpu.load"},
    {"mem.anon", "mem.available"},
    {"disk.busy", "io.write", "io.pressure", "cpu.iowait"},
    {"net.receive", "net.send"},
    {"gpu.busy", "gpu.power", "gpu.temp"},
    {"power.draw", "temp.cpu"},
};

const char *detection_colour(const struct detection *detection, enum severity severity)
{
    return severity == SEVERITY_CRITICAL ? "v0"
           : !is_harm(detection)         ? "v1"
           : detection->check || detection->origin == BY_MODEL ||
                   detection->assessment.scope == SCOPE_JOB
               ? "v3"
               : "v2";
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
            spacing = fmin(spacing, trace->times[row] - samples[2 * taken - 2]);
        samples[2 * taken] = trace->times[row];
        samples[2 * taken++ + 1] = values[row];
    }
    plot_gather(plot, samples, taken, 2, 1,
                2 * fmax(trace->period, isfinite(spacing) ? spacing : 0), trace->period / 2);
    free(samples);
}

void draw_reason(struct document *document, const struct entry *entry, struct figure *figure,
                 const struct investigation *investigation, const struct finding *finding,
                 const struct difference *reason)
{
    const struct trace *trace = trace_of(investigation, finding->node);
    struct plot plot = figure_plot(span_shown(investigation, finding));
    if (!trace_values(trace, reason->metric))
        return;
    gather(&plot, trace, reason->metric);
    plot_fit(&plot, reason->low, reason->high, reason->value);
    plot_as_figure(&plot, axis_unit(&trace->series[reason->metric]->unit, &plot), reason->low,
                   reason->high, document, entry, figure);
}

static void offer_lane(const struct trace *trace, size_t metric, size_t *chosen, size_t *count)
{
    for (size_t i = 0; i < *count; i++)
        if (chosen[i] == metric)
            return;
    if (*count < MOST_SHOWN_LANES && trace_values(trace, metric))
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
            if (trace->series[j]->unit.size != SIZE_NONE &&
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
        canvas_mark(canvas, (struct span){detection->span.start, detection->span.start},
                    detection_colour(detection, detection->assessment.severity), title, NULL);
        free(title);
    }
}

static void draw_jobs(struct canvas *canvas, const struct investigation *investigation, size_t node)
{
    double pixel = (canvas->end - canvas->start) / (RIGHT - LEFT);
    size_t drawn = 0;
    struct span shown = {canvas->start, canvas->end};
    struct timed_jobs near = jobs_near(&investigation->jobs, node, shown);
    for (const struct timed_job *at = near.first; at < near.end && drawn < MOST_MARKS; at++) {
        const struct job_span *job = at->job;
        if (shared_length(job->span, shown) <= 0 ||
            !may_tell_of_job(investigation->options, job->id))
            continue;
        if (drawn++ == 0)
            open_strip(canvas, "jobs");
        canvas_mark(canvas, (struct span){job->span.start, job->span.end - pixel}, "job",
                    job->title, job->id);
    }
}

static void draw_lane(struct canvas *canvas, const struct document *document,
                      const struct investigation *investigation, size_t node, size_t metric,
                      double coarseness)
{
    const struct trace *trace = trace_of(investigation, node);
    const struct metric_unit *unit = &trace->series[metric]->unit;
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
    struct plot plot = {.canvas = *canvas, .coarseness = coarseness};
    gather(&plot, trace, metric);
    canvas_time_axis(canvas, false);
    canvas_shade(canvas, document, investigation->nodes[node].name, NULL);
    if (plot.count > 0) {
        /* A signal's axis starts at 0, so that its noise does not fill the lane. */
        bool is_signal = metric < quantity_count;
        plot_fit(&plot, is_signal ? 0 : NAN,
                 is_signal ? 2 * trace->series[metric]->least_change : NAN, NAN);
        plot_value_axis(&plot, axis_unit(unit, &plot));
        plot_draw(&plot);
    }
    free(plot.points);
}

void draw_overview(struct buf *to, const struct document *document,
                   const struct investigation *investigation, size_t node, double coarseness)
{
    const struct extent *extent = &investigation->extent;
    if (!(extent->start < extent->end))
        return;
    struct buf drawing = {0};
    struct canvas canvas = {&drawing, LEFT, RIGHT, 0, 0, extent->start, extent->end};
    open_strip(&canvas, "findings");
    canvas_span(&canvas, canvas.start, canvas.end, "other");
    canvas_entries(&canvas, document, investigation->nodes[node].name);
    draw_events(&canvas, investigation, node);
    draw_jobs(&canvas, investigation, node);
    size_t chosen[MOST_SHOWN_LANES], count = choose_lanes(investigation, node, chosen);
    for (size_t i = 0; i < count; i++)
        draw_lane(&canvas, document, investigation, node, chosen[i], coarseness);
    canvas.top = canvas.bottom;
    canvas_time_axis(&canvas, true);
    buf_add_format(to, "<div class=wide><svg viewBox=\"0 0 %d %.0f\" aria-label=timeline>", WIDTH,
                   canvas.bottom + AXIS);
    buf_add(to, drawing.data, drawing.length);
    buf_add_text(to, "</svg></div>\n");
    buf_free(&drawing);
}
