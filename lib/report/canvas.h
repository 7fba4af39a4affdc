/* What the pictures share: a frame with time along it, in SVG. */
#pragma once

#include "report/episode.h"

enum { VERDICT_COLOURS = 6 };

struct canvas {
    struct buf *to;
    double left, right, top, bottom; /* of the frame, in pixels */
    double start, end;               /* the times at its sides */
};

/* Times outside the frame are at its sides. */
double canvas_x(const struct canvas *canvas, double time);
/* The least of 1, 2 and 5 times a power of ten that is at least `least`. */
double round_step(double least);
/* Grid lines at round times, with labels below the frame if `labelled`. */
void canvas_time_axis(const struct canvas *canvas, bool labelled);
/* A full-height rectangle of these style classes, at least thick enough to see. */
void canvas_span(const struct canvas *canvas, double start, double end, const char *classes);
/* The style class that gives an episode its colour. */
const char *verdict_class(const struct episode *episode);
