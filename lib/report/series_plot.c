#include "report/series_plot.h"

#include "report/html.h"

enum { FIGURE_WIDTH = 520, FIGURE_HEIGHT = 150, FIGURE_LEFT = 62, FIGURE_RIGHT = 496 };
enum { MAX_DOTS = 50, MAX_OVERSHOOT = 2, TICK_PIXELS = 25 };

#define POINTS_A_PIXEL 0.7
#define FEWEST_TICKS 3.2

/* One drawn point, which merges samples that are too close to draw separately. */
struct point {
    double time, mean, low, high;
    bool joined; /* to the point before */
};

static double plot_y(const struct plot *plot, double value)
{
    double share = fmin(fmax((value - plot->low) / (plot->high - plot->low), 0), 1);
    return plot->canvas.bottom - share * (plot->canvas.bottom - plot->canvas.top);
}

void plot_gather(struct plot *plot, const double *samples, size_t count, size_t stride,
                 size_t place, double period, double shift)
{
    double most =
        (plot->canvas.right - plot->canvas.left) * POINTS_A_PIXEL / fmax(plot->coarseness, 1);
    double width = (double)count > most ? (plot->canvas.end - plot->canvas.start) / most : 0;
    double opened = -INFINITY, latest = -INFINITY, members = 0;
    plot->points = NEW(struct point, count);
    for (size_t at = 0; at < count; at++) {
        double time = samples[at * stride] + shift, value = samples[at * stride + place];
        if (isnan(value))
            continue;
        if (plot->count == 0 || time - opened >= width) {
            plot->points[plot->count++] =
                (struct point){time, value, value, value, time - latest <= width + 1.5 * period};
            opened = time;
            members = 0;
        }
        struct point *point = &plot->points[plot->count - 1];
        members++;
        point->time += (time - point->time) / members;
        point->mean += (value - point->mean) / members;
        point->low = fmin(point->low, value);
        point->high = fmax(point->high, value);
        latest = time;
    }
}

void plot_fit(struct plot *plot, double band_low, double band_high, double reported)
{
    double low = fmin(band_low, reported), high = fmax(band_high, reported);
    double reach =
        reported < band_low || reported > band_high ? MAX_OVERSHOOT * (high - low) : INFINITY;
    double least = low - reach, most = high + reach;
    for (size_t i = 0; i < plot->count; i++) {
        low = fmin(low, fmax(plot->points[i].mean, least));
        high = fmax(high, fmin(plot->points[i].mean, most));
    }
    double margin =
        high - low > fabs(high) * 1e-9 + 1e-100 ? (high - low) / 12 : fmax(fabs(high) / 10, 1);
    plot->low = low - margin;
    plot->high = high + margin;
}

void plot_value_axis(const struct plot *plot, struct unit unit)
{
    const struct canvas *canvas = &plot->canvas;
    double ticks = fmax((canvas->bottom - canvas->top) / TICK_PIXELS, FEWEST_TICKS);
    double step = round_step((plot->high - plot->low) / unit.size / ticks);
    double first = ceil(plot->low / unit.size / step);
    for (int i = 0; i < 8 && (first + i) * step * unit.size <= plot->high; i++) {
        double value = (first + i) * step, y = plot_y(plot, value * unit.size);
        buf_add_format(
            canvas->to,
            "<path class=grid d=\"M%.0f %.1fH%.0f\"/><text class=end x=%.0f y=%.1f>%s%s</text>",
            canvas->left, y, canvas->right, canvas->left - 6, y + 4,
            phrase_number(value, value ? (int)fmax(0, -floor(log10(step))) : 0).text,
            value ? unit.name : "");
    }
}

void plot_draw(const struct plot *plot)
{
    struct buf *to = plot->canvas.to;
    const struct point *points = plot->points, *past = points + plot->count;
    buf_add_format(to, "<path class=spread d=\"");
    for (const struct point *p = points; p < past; p++)
        if (plot_y(plot, p->low) - plot_y(plot, p->high) > 1)
            buf_add_format(to, "M%.1f %.0fV%.0f", canvas_x(&plot->canvas, p->time),
                           plot_y(plot, p->low), plot_y(plot, p->high));
    buf_add_format(to, "\"/><path class=line d=\"");
    for (const struct point *p = points; p < past; p++)
        buf_add_format(to, "%c%.1f %.1f", p->joined ? 'L' : 'M', canvas_x(&plot->canvas, p->time),
                       plot_y(plot, p->mean));
    buf_add_format(to, "\"/><path class=dots d=\"");
    for (const struct point *p = points; p < past; p++)
        if (plot->count <= MAX_DOTS || (!p->joined && (p + 1 == past || !p[1].joined)))
            buf_add_format(to, "M%.1f %.1fh0", canvas_x(&plot->canvas, p->time),
                           plot_y(plot, p->mean));
    buf_add_format(to, "\"/>");
}

static void plot_band(const struct plot *plot, double low, double high)
{
    const struct canvas *canvas = &plot->canvas;
    double top = plot_y(plot, high), height = plot_y(plot, low) - top, thick = fmax(height, 5);
    buf_add_format(canvas->to, "<rect class=band x=%.0f y=%.1f width=%.0f height=%.1f />",
                   canvas->left, top - (thick - height) / 2, canvas->right - canvas->left, thick);
}

struct plot figure_plot(struct span shown)
{
    return (struct plot){
        .canvas = {NULL, FIGURE_LEFT, FIGURE_RIGHT, 4, FIGURE_HEIGHT - 20, shown.start, shown.end}};
}

void plot_as_figure(struct plot *plot, struct unit unit, double low, double high,
                    struct document *document, const struct entry *entry, struct figure *figure)
{
    struct buf svg = {0};
    plot->canvas.to = &svg;
    if (plot->count > 0) {
        buf_add_format(&svg, "<svg viewBox=\"0 0 %d %d\" role=img ", FIGURE_WIDTH, FIGURE_HEIGHT);
        add_element(&svg, "aria-label=\"", figure->label, " over time\">");
        canvas_time_axis(&plot->canvas, true);
        plot_value_axis(plot, unit);
        if (low <= high)
            plot_band(plot, low, high);
        canvas_shade(&plot->canvas, document, entry->node, entry);
        plot_draw(plot);
        buf_add_text(&svg, "</svg>\n");
    }
    figure->svg = document_keep(document, &svg);
    free(plot->points);
    *plot = (struct plot){0};
}
