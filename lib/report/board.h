/* The present verdicts of a fleet, on one screen. */
#pragma once

#include "frame/evidence.h"
#include "frame/keys.h"
#include "frame/normal_class.h"
#include "frame/sink.h"

/* It takes rows of verdicts. */
struct board {
    struct sink sink;
    struct normal_class normal;
    struct key_slots keys;
    struct evidence_slots evidence;
    size_t verdict_slot;
    bool is_of_steps;
    struct names nodes;
    struct board_node *states;
    size_t capacity;
    double time; /* of the latest verdict */
};

/* `normal` names the normal class, or is NULL. */
void board_init(struct board *board, const char *normal);
/* Adds a line for each fault, the gravest first, with all the nodes that have it. A size of 0 is no
 * limit. */
void add_board(struct buf *to, const struct board *board, size_t columns, size_t lines);
void board_free(struct board *board);
