/* Ranks nodes by how long and how far a detector found them anomalous. */
#pragma once

#include "base/buf.h"
#include "frame/sink.h"

/* Zeroed means empty. */
struct ranking {
    struct names names;
    struct ranked_node *nodes;
    size_t capacity;
};

/* `score` is NaN if the row was not judged. If its evidence is the one to show, returns the place
 * for that, for replace_text; else NULL. */
char **ranking_add(struct ranking *ranking, const char *node, double seconds, bool is_alarm,
                   double score);
/* Adds a table of every node that had an alarm, and of the first few of the others. */
void ranking_add_text(const struct ranking *ranking, struct buf *to);
void ranking_free(struct ranking *ranking);

/* Returns a sink that ranks the nodes of the predictions that it gets, and adds the table to `to`
 * when it is finished. Meanwhile it tells of each new alarm in a live source. */
struct sink *ranking_sink_new(struct buf *to);
