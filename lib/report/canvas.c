#include "report/canvas.h"

#include <time.h>

#include "report/html.h"
#include "report/phrases.h"
#include "text/timestamp.h"

enum { TICK_PIXELS = 80, DAY = 86400, LETTER_PIXELS = 8 };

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

size_t canvas_ticks(const struct canvas *canvas, struct tick ticks[MAX_TICKS])
{
    bool dated = is_date(canvas->start) && is_date(canvas->end);
    double least = (canvas->end - canvas->start) * TICK_PIXELS / (canvas->right - canvas->left);
    double step = dated ? clock_step(least) : round_step(fmax(least, 1));
    struct tm local = {0};
    double offset = dated && localtime_r(&(time_t){(time_t)canvas->start}, &local)
                        ? (double)local.tm_gmtoff
                        : 0;
    double first = ceil((canvas->start + offset) / step) * step - offset;
    size_t count = 0;
    for (double time; count < MAX_TICKS && (time = first + (double)count * step) <= canvas->end;)
        ticks[count++] = (struct tick){canvas_x(canvas, time),
                                       dated ? clock_label(time, step) : phrase_number(time, 0)};
    return count;
}

void canvas_time_axis(const struct canvas *canvas, bool labelled)
{
    struct tick ticks[MAX_TICKS];
    for (size_t i = 0, count = canvas_ticks(canvas, ticks); i < count; i++) {
        buf_add_format(canvas->to, "<path class=grid d=\"M%.1f %.0fV%.0f\"/>", ticks[i].x,
                       canvas->top, canvas->bottom);
        if (labelled)
            buf_add_format(canvas->to, "<text class=mid x=%.1f y=%.0f>%s</text>", ticks[i].x,
                           canvas->bottom + 15, ticks[i].label.text);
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

static void mark_entry(const struct canvas *canvas, const struct document *document, size_t number,
                       struct span span)
{
    const struct entry *entry = &document->entries[number - 1];
    char *title =
        mem_format("%zu. %s, %s", number, entry->verdict, phrase_entry_span(document, entry).text);
    buf_add_format(canvas->to, "<a href=\"#%s\">", entry_anchor(document, number).text);
    canvas_mark(canvas, span, entry->colour, title, phrase_number((double)number, 0).text);
    buf_add_text(canvas->to, "</a>");
    free(title);
}

/* The first are drawn last, over the others. */
void canvas_entries(const struct canvas *canvas, const struct document *document, const char *node)
{
    for (int is_standing = 1; is_standing >= 0; is_standing--) {
        for (size_t i = document->count; i > 0; i--) {
            const struct entry *entry = &document->entries[i - 1];
            const struct span *span;
            for (size_t at = 0;
                 entry->is_standing == is_standing && (span = entry_next_span(entry, node, &at));)
                mark_entry(canvas, document, i, *span);
        }
    }
}

void canvas_shade(const struct canvas *canvas, const struct document *document, const char *node,
                  const struct entry *own)
{
    for (const struct entry *e = document->entries; e < document->entries + document->count; e++) {
        const struct span *span;
        for (size_t at = 0;
             (e == own || !e->is_standing) && (span = entry_next_span(e, node, &at));) {
            if (shared_length(*span, (struct span){canvas->start, canvas->end}) < 0)
                continue;
            char *classes = mem_format("shade %s", e->colour);
            canvas_span(canvas, span->start, span->end, !own || e == own ? classes : "other");
            free(classes);
        }
    }
}
