/* The latest state of every service on every node. It takes events in time order, and writes rows.
 */
#pragma once

#include "frame/sink.h"
#include "states/event.h"

struct board;

/* Writes every node's row at each multiple of `every` seconds; with 0, a node's row at each time
 * that it reports. The names may grow, and must outlive the board. */
struct board *board_new(const struct event_names *names, double every, struct sink *next);
void board_free(struct board *board);

/* Gives a column to every service named so far, not only to those that have had an event. */
void board_expect_all(struct board *board);
MUST_CHECK int board_take(struct board *board, const struct event *events, size_t count,
                          struct error *err);
/* The time of the latest rows written; -INFINITY before the first. */
double board_written(const struct board *board);
MUST_CHECK int board_finish(struct board *board, struct error *err);
