/* An SVG frame with a time axis, shared by the timeline and the plots. */
#pragma once

#include "report/document.h"

struct canvas {
    struct buf *to;
    double left, right, top, bottom; /* of the frame, in pixels */
    double start, end;               /* the times at its sides */
};

enum { MAX_TICKS = 50 };

struct tick {
    double x;
    struct phrase label;
};

/* Returns the x coordinate of a time, clamped to the frame. */
double canvas_x(const struct canvas *canvas, double time);
/* Returns the smallest of 1, 2 or 5 times a power of ten that is at least `least`. */
double round_step(double least);
/* Finds the round times within the frame, and returns their number. */
size_t canvas_ticks(const struct canvas *canvas, struct tick ticks[MAX_TICKS]);
/* Draws grid lines at round times, with labels below the frame if `labelled`. */
void canvas_time_axis(const struct canvas *canvas, bool labelled);
/* Draws a full-height rectangle with these CSS classes, at least wide enough to see. */
void canvas_span(const struct canvas *canvas, double start, double end, const char *classes);
/* Does the same, with a title that shows when it is pointed at, and a tag in it if that fits. */
void canvas_mark(const struct canvas *canvas, struct span span, const char *classes,
                 const char *title, const char *tag);
/* Marks each of a node's entries, with a link to it. */
void canvas_entries(const struct canvas *canvas, const struct document *document, const char *node);
/* Shades them: all in their colours, or only `own`, if that is given. */
void canvas_shade(const struct canvas *canvas, const struct document *document, const char *node,
                  const struct entry *own);
