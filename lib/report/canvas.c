#include "report/canvas.h"

#include <time.h>

#include "report/html.h"
#include "report/phrases.h"
#include "text/timestamp.h"

enum { TICK_PIXELS = 80, DAY = 86400, MAX_TICKS = 50, LETTER_PIXELS = 8 };

double canvas_x(const struct canvas *canvas, double time)
{
    double share = (time - canvas->start) / (canvas->end - canvas->start);
    return canvas->left + fmin(fmax(share, 0), 1) * (canvas->right - canvas->left);
}

double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static double clock_step(double least)
{
    static const double steps[] = {1,   2,   5,    10,   15,   30,    60,    120,  300,
                                   600, 900, 1800, 3600, 7200, 10800, 21600, 43200};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i] >= least)
            return steps[i];
    return DAY * round_step(fmax(least / DAY, 1));
}

static struct phrase clock_label(double time, double step)
{
    /* Noon is safe from daylight saving. */
    if (step >= DAY || same_text(phrase_clock(time, "%T").text, "00:00:00"))
        return phrase_clock(time + DAY / 2.0, "%b %e");
    return phrase_clock(time, step >= 60 ? "%H:%M" : "%T");
}

void canvas_time_axis(const struct canvas *canvas, bool labelled)
{
    bool dated = is_date(canvas->start) && is_date(canvas->end);
    double least = (canvas->end - canvas->start) * TICK_PIXELS / (canvas->right - canvas->left);
    double step = dated ? clock_step(least) : round_step(fmax(least, 1));
    struct tm local = {0};
    double offset = dated && localtime_r(&(time_t){(time_t)canvas->start}, &local)
                        ? (double)local.tm_gmtoff
                        : 0;
    double first = ceil((canvas->start + offset) / step) * step - offset;
    for (int i = 0; i < MAX_TICKS && first + i * step <= canvas->end; i++) {
        double time = first + i * step, x = canvas_x(canvas, time);
        buf_add_format(canvas->to, "<path class=grid d=\"M%.1f %.0fV%.0f\"/>", x, canvas->top,
                       canvas->bottom);
        if (labelled)
            buf_add_format(canvas->to, "<text class=mid x=%.1f y=%.0f>%s</text>", x,
                           canvas->bottom + 15,
                           (dated ? clock_label(time, step) : phrase_number(time, 0)).text);
    }
}

void canvas_span(const struct canvas *canvas, double start, double end, const char *classes)
{
    double left = canvas_x(canvas, start), width = fmax(canvas_x(canvas, end) - left, 2);
    buf_add_format(canvas->to, "<rect class=\"%s\" x=%.1f y=%.0f width=%.1f height=%.0f />",
                   classes, left, canvas->top, width, canvas->bottom - canvas->top);
}

void canvas_mark(const struct canvas *canvas, struct span span, const char *classes,
                 const char *title, const char *tag)
{
    double left = canvas_x(canvas, span.start), right = canvas_x(canvas, span.end);
    add_element(canvas->to, "<g><title>", title, "</title>");
    canvas_span(canvas, span.start, span.end, classes);
    if (tag && right - left > LETTER_PIXELS * (double)(strlen(tag) + 1)) {
        buf_add_format(canvas->to, "<text class=\"mid %s\" x=%.1f y=%.0f>",
                       same_text(classes, "job") ? "lane" : "tag", (left + right) / 2,
                       canvas->bottom - 5);
        add_element(canvas->to, "", tag, "</text>");
    }
    buf_add_text(canvas->to, "</g>");
}

/* The first are drawn last, over the others. */
void canvas_entries(const struct canvas *canvas, const struct document *document, const char *node)
{
    for (int is_standing = 1; is_standing >= 0; is_standing--) {
        for (size_t i = document->count; i > 0; i--) {
            const struct entry *entry = &document->entries[i - 1];
            if (!same_text(entry->node, node) || entry->is_standing != is_standing)
                continue;
            char *title = mem_format("%zu. %s, %s", i, entry->verdict,
                                     phrase_entry_span(document, entry).text);
            buf_add_format(canvas->to, "<a href=\"#%c%zu\">", entry->is_detailed ? 'e' : 'r', i);
            canvas_mark(canvas, entry->span, entry->colour, title,
                        phrase_number((double)i, 0).text);
            buf_add_text(canvas->to, "</a>");
            free(title);
        }
    }
}

void canvas_shade(const struct canvas *canvas, const struct document *document, const char *node,
                  const struct entry *own)
{
    for (const struct entry *e = document->entries; e < document->entries + document->count; e++) {
        if (!same_text(e->node, node) || (e != own && e->is_standing) ||
            shared_length(e->span, (struct span){canvas->start, canvas->end}) < 0)
            continue;
        char *classes = mem_format("shade %s", e->colour);
        canvas_span(canvas, e->span.start, e->span.end, !own || e == own ? classes : "other");
        free(classes);
    }
}
