#include "report/timeline.h"

#include "base/note.h"
#include "report/canvas.h"
#include "report/html.h"

enum { WIDTH = 1060, LEFT = 62, RIGHT = 1036, STRIP = 20, CURVE = 56, AXIS = 20 };
enum { MAX_NODES = 24, MAX_CURVES = 3 };

/* The range of the log's windows that belongs to one node. */
struct window_range {
    size_t first, end;
};

/* Returns the curve's height from 0 to 1. An anomaly score at its threshold is halfway up, like a
 * probability of one half. */
static double height_of(const struct predicted_window *window)
{
    double score = 1 - 1 / (1 + window->score_ratio);
    return fmin(fmax(isnan(score) ? window->fault_probability : score, 0), 1);
}

static bool has_curve(const struct verdict_log *log)
{
    return log->nodes.count <= MAX_CURVES &&
           !(isnan(log->windows->score_ratio) && isnan(log->windows->fault_probability));
}

/* Where several windows share a pixel, the highest is drawn. */
static void draw_curve(const struct canvas *canvas, const struct verdict_log *log,
                       struct window_range node)
{
    bool scored = !isnan(log->windows->score_ratio);
    double middle = (canvas->top + canvas->bottom) / 2;
    buf_add_format(canvas->to, "<path class=curve d=\"");
    for (size_t at = node.first; at < node.end;) {
        const struct predicted_window *window = &log->windows[at];
        double x = canvas_x(canvas, (window->start + window->end) / 2), height = 0;
        bool opens = !window_follows(log, at);
        do
            height = fmax(height, height_of(&log->windows[at++]));
        while (window_follows(log, at) &&
               canvas_x(canvas, (log->windows[at].start + log->windows[at].end) / 2) < x + 1);
        double y = canvas->bottom - height * (canvas->bottom - canvas->top);
        if (opens)
            buf_add_format(canvas->to, "M%.1f %.0fV%.1f", canvas_x(canvas, window->start),
                           canvas->bottom, y);
        buf_add_format(canvas->to, "L%.1f %.1f", x, y);
        if (!window_follows(log, at))
            buf_add_format(canvas->to, "H%.1fV%.0f", canvas_x(canvas, log->windows[at - 1].end),
                           canvas->bottom);
    }
    buf_add_format(
        canvas->to,
        "\"/><path class=limit d=\"M%.0f %.0fH%.0f\"/><text class=end x=%.0f y=%.0f>%s</text>",
        canvas->left, middle, canvas->right, canvas->left - 6, middle + 4,
        scored ? "threshold" : "50%");
}

static void draw_strip(const struct canvas *canvas, const struct document *document,
                       const struct verdict_log *log, struct window_range node)
{
    for (size_t first = node.first, end; first < node.end; first = end) {
        for (end = first + 1; window_follows(log, end);)
            end++;
        canvas_span(canvas, log->windows[first].start, log->windows[end - 1].end, "band");
    }
    canvas_entries(canvas, document, log->nodes.items[log->windows[node.first].node]);
}

static void draw_node(struct document *document, const struct report *report,
                      struct window_range node, bool labelled)
{
    const struct verdict_log *log = &report->log;
    struct buf *to = &document->page_overview;
    const struct predicted_window *first = &log->windows[node.first];
    bool curved = has_curve(log);
    int top = curved ? CURVE + 4 : 0;
    struct canvas canvas = {to,
                            LEFT,
                            RIGHT,
                            0,
                            top + STRIP,
                            report->extent.start,
                            fmax(report->extent.end, report->extent.start + 1e-3)};
    if (log->nodes.count > 1)
        add_element(to, "<div class=node>", log->nodes.items[first->node], "</div>");
    buf_add_format(to, "<svg viewBox=\"0 0 %d %d\" aria-label=timeline>", WIDTH,
                   top + STRIP + (labelled ? AXIS : 0));
    canvas_time_axis(&canvas, labelled);
    canvas.top = top;
    draw_strip(&canvas, document, log, node);
    canvas.top = 0;
    canvas.bottom = CURVE;
    if (curved)
        draw_curve(&canvas, log, node);
    buf_add_format(to, "</svg>\n");
}

/* Chooses the nodes to draw: those with detailed episodes, then those with any episode, then the
 * rest. Returns the highest node number chosen. */
static size_t choose_nodes(const struct report *report, bool *chosen)
{
    size_t count = 0, last = 0;
    for (int pass = 0; pass < 3; pass++) {
        size_t offered = pass < 2 ? report->count : report->log.nodes.count;
        for (size_t i = 0; i < offered && count < MAX_NODES; i++) {
            size_t node = pass < 2 ? report->episodes[i].node : i;
            if (!chosen[node] && (pass > 0 || report->episodes[i].detailed)) {
                chosen[node] = true;
                count++;
                last = max_size(last, node);
            }
        }
    }
    return last;
}

void timeline_draw(struct document *document, const struct report *report)
{
    struct buf *to = &document->page_overview;
    buf_add_text(to, "<section>\n");
    const struct verdict_log *log = &report->log;
    bool *chosen = NEW(bool, log->nodes.count);
    size_t last = choose_nodes(report, chosen);
    for (struct window_range node = {0}; node.first < log->count; node.first = node.end) {
        size_t number = log->windows[node.first].node;
        while (node.end < log->count && log->windows[node.end].node == number)
            node.end++;
        if (chosen[number])
            draw_node(document, report, node, number == last);
    }
    buf_add_format(to, "<p class=\"key quiet\"><span><i class=band></i>healthy</span>");
    if (has_curve(log))
        buf_add_format(to, "<span><i class=other></i>%s</span>",
                       isnan(log->windows->score_ratio) ? "probability of a fault"
                                                        : "distance from normal");
    buf_add_format(to, "</p>\n");
    size_t hidden = log->nodes.count - min_size(log->nodes.count, MAX_NODES);
    if (hidden)
        buf_add_format(to, "<p class=quiet>Not drawn: %zu more node%s.</p>\n", hidden,
                       plural(hidden));
    buf_add_text(to, "</section>\n");
    free(chosen);
}
