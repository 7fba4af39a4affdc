/* Each node's latest verdict, and what has been told of it. */
#pragma once

#include "frame/evidence.h"
#include "frame/normal_class.h"
#include "series/series_table.h"

struct fault_record {
    double time; /* the end of the latest window in which it held */
    /* The gravest that it was as the verdict, and the latest time at which it was that. */
    struct assessment assessment;
    double assessed_time;
};

/* Times that end in `_at` are on this machine's monotonic clock. */
struct node_state {
    char *verdict;                /* NULL until it has one */
    char *evidence, *culprit;     /* of the verdict's first row */
    struct assessment assessment; /* zeroed for the normal class */
    bool is_warning;              /* it is only unusual */
    struct names faults;          /* all that the node has had */
    struct fault_record *records; /* of each */

    char *announced; /* the latest verdict given to the program; NULL for the normal class */
    char *told;      /* the latest for which the program has started, likewise */
    struct assessment announced_as, told_as;

    double heard_at, sent_at;
    double end, step,
        length;    /* of its rows: the latest's end, the time between two, and their span */
    double offset; /* of that end from the time at which the row came, or NaN */
    double skew;   /* that less the other nodes', or 0 if it is slight */
    bool is_timed_out;

    double backlog_end; /* when its first sample after the start is due; NaN once its verdicts have
                           got there */
    struct row *held;   /* its latest row about those */
};

/* Zeroed at the start, except for `normal.given`. */
struct node_verdicts {
    struct normal_class normal;
    /* In order of first appearance. A node's time is the end of its latest verdict's window. */
    struct series_table nodes;
    bool anomalous_only_warns; /* under the present header */
};

static inline struct node_state *state_of(const struct series *node)
{
    return node->state;
}

/* Adds the node if it is new. Returns NULL past the limit of nodes. */
struct series *node_verdicts_find(struct node_verdicts *all, const char *node, struct error *err);
/* Takes the row's `faults`, of which the first is the one that it assesses. */
void node_verdicts_record_faults(struct series *node, const struct evidence *evidence, double time);
/* Returns how grave the verdict is, by the row or else by its kind; zeroed for the normal class. */
struct assessment node_verdicts_assess(struct node_verdicts *all, const char *verdict,
                                       struct assessment stated);
/* The evidence must hold that assessment. */
void node_verdicts_set(struct node_verdicts *all, struct series *node, const char *verdict,
                       const struct evidence *evidence, double time);
/* Brings each node's skew up to date, and notes a new one. */
void node_verdicts_find_skews(struct node_verdicts *all);
void node_verdicts_free(struct node_verdicts *all);
