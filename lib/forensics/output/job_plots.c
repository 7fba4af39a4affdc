#include "forensics/output/job_plots.h"

#include "report/html.h"
#include "report/series_plot.h"

enum {
    WIDTH = 1060,
    LEFT = 66,
    RIGHT = 1036,
    TITLE = 24,
    LANE = 120,
    AXIS = 22,
    STRIP = 18,
    MOST_LINES = 128
};

static const char *const titles[RESOURCES] = {
    [CORES] = "CPUs busy", [MEMORY] = "memory in use", [GPU_BUSY] = "GPUs busy"};

static void draw_line(struct plot *plot, const double *samples, size_t count, double period,
                      const char *class, const char *title)
{
    plot->count = 0;
    plot_gather(plot, samples, count, 2, 1, period, 0);
    buf_add_format(plot->canvas.to, "<g class=%s>", class);
    add_element(plot->canvas.to, "<title>", title, "</title>");
    plot_draw(plot);
    buf_add_text(plot->canvas.to, "</g>");
    free(plot->points);
}

static void draw_node(struct plot *plot, const struct investigation *investigation,
                      const struct node_usage *usage, enum resource resource, const char *class)
{
    double samples[2 * USAGE_STEPS];
    for (size_t i = 0; i < usage->step_count; i++) {
        const struct usage_step *step = &usage->steps[i];
        samples[2 * i] = step->time;
        samples[2 * i + 1] =
            step->counts[resource] ? step->sums[resource] / step->counts[resource] : NAN;
    }
    draw_line(plot, samples, usage->step_count,
              2 * fmax(usage->step_seconds, trace_of(investigation, usage->node)->period), class,
              investigation->nodes[usage->node].name);
}

static double highest(const struct job_usage *usage, enum resource resource)
{
    double most = NAN;
    for (const struct node_usage *own = usage->nodes; own < usage->nodes + usage->count; own++)
        for (const struct usage_step *step = own->steps; step < own->steps + own->step_count;
             step++)
            if (step->counts[resource])
                most = fmax(most, step->sums[resource] / step->counts[resource]);
    return most;
}

static void draw_resource(struct canvas *canvas, const struct investigation *investigation,
                          const struct job_outcome *outcome, enum resource resource)
{
    const struct job_usage *usage = &investigation->usage;
    const double had[RESOURCES] = {outcome->use.cpus, outcome->use.memory, outcome->use.gpus};
    double most = highest(usage, resource),
           limit = had[resource] / (double)investigation->options->job->nodes.count;
    if (isnan(most) || (resource == GPU_BUSY && !(limit > 0)))
        return;
    canvas->top = canvas->bottom + TITLE;
    canvas->bottom = canvas->top + LANE;
    buf_add_format(canvas->to, "<text class=lane x=%d y=%.0f>%s%s</text>", LEFT, canvas->top - 6,
                   titles[resource],
                   usage->nodes[0].is_of_cgroup ? ""
                   : usage->count > 1           ? ", of each whole node"
                                                : ", of the whole node");
    canvas_time_axis(canvas, false);
    struct plot plot = {.canvas = *canvas, .coarseness = (double)usage->count / 8};
    plot_fit(&plot, 0, fmax(most, limit), NAN);
    plot_value_axis(&plot, unit_of_size(resource == MEMORY ? SIZE_BYTES : SIZE_NONE, plot.high));
    if (limit > 0)
        draw_line(&plot, (double[]){canvas->start, limit, canvas->end, limit}, 2,
                  canvas->end - canvas->start, "asked", "what it had");
    size_t every = usage->count / MOST_LINES + 1;
    for (size_t i = 0; i < usage->count; i += every)
        if (usage->nodes[i].node != outcome->odd_node)
            draw_node(&plot, investigation, &usage->nodes[i], resource,
                      usage->count > 1 ? "peer" : "only");
    for (size_t i = 0; i < usage->count; i++)
        if (usage->nodes[i].node == outcome->odd_node)
            draw_node(&plot, investigation, &usage->nodes[i], resource, "odd");
}

static void draw_faults(struct canvas *canvas, const struct document *document)
{
    canvas->top = 4;
    canvas->bottom = canvas->top + STRIP;
    buf_add_format(canvas->to, "<text class=end x=%d y=%d>faults</text>", LEFT - 6, STRIP - 1);
    canvas_span(canvas, canvas->start, canvas->end, "other");
    canvas_entries(canvas, document, NULL);
}

void draw_job_plots(struct document *document, const struct investigation *investigation,
                    const struct job_outcome *outcome)
{
    struct buf drawing = {0}, *to = &document->page_overview;
    struct canvas canvas = {
        &drawing, LEFT, RIGHT, 0, 0, document->extent->start, document->extent->end};
    if (investigation->usage.count == 0 || !(canvas.start < canvas.end))
        return;
    draw_faults(&canvas, document);
    for (enum resource resource = 0; resource < RESOURCES; resource++)
        draw_resource(&canvas, investigation, outcome, resource);
    canvas.top = canvas.bottom;
    canvas_time_axis(&canvas, true);
    buf_add_format(
        to,
        "<section><h2>%s</h2>\n<div class=wide><svg viewBox=\"0 0 %d %.0f\" "
        "aria-label=use>%s</svg></div>\n"
        "<p class=\"key quiet\"><span><i style=--c:var(--good)></i>what it had on each node</span>",
        investigation->usage.count > 1 ? "Its nodes" : "Its node", WIDTH, canvas.bottom + AXIS,
        buf_text(&drawing));
    if (outcome->odd_node != NOT_FOUND)
        add_element(to, "<span><i class=v0></i>", investigation->nodes[outcome->odd_node].name,
                    ", the odd one</span>");
    buf_add_text(to, "</p></section>\n");
    buf_free(&drawing);
}
