/* Draws one series of values in a canvas. */
#pragma once

#include "report/canvas.h"
#include "report/phrases.h"

/* Zeroed, but for the canvas, at the start. The caller frees `points`. */
struct plot {
    struct canvas canvas;
    double low, high;  /* the values at the frame's bottom and top */
    double coarseness; /* above 1, it has so many times fewer points */
    struct point *points;
    size_t count;
};

/* Takes the samples, in order of time. Each has `stride` numbers: its time first, and its value at
 * `place`. It is drawn `shift` later, in the middle of its period. */
void plot_gather(struct plot *plot, const double *samples, size_t count, size_t stride,
                 size_t place, double period, double shift);
/* Sets the value axis to hold a band and the reported value, any of which may be NaN. Spikes far
 * beyond them are clipped. */
void plot_fit(struct plot *plot, double band_low, double band_high, double reported);
void plot_value_axis(const struct plot *plot, struct unit unit);
void plot_draw(const struct plot *plot);

/* Returns an empty plot of a figure's size. */
struct plot figure_plot(struct span shown);
/* Draws the fitted plot as the figure of an entry, with a band from `low` to `high`, and frees it.
 */
void plot_as_figure(struct plot *plot, struct unit unit, double low, double high,
                    struct document *document, const struct entry *entry, struct figure *figure);
