/* Merges all the readings of one node at one instant into a row. */
#pragma once

#include "collector/readings.h"
#include "io/input.h"

enum assembly_mode {
    READINGS_ONE_PER_ROW,
    READINGS_IN_ORDER, /* a row leaves once it is as full as any before it, or time moves on */
    READINGS_UNSORTED, /* no row leaves until the readings are said to be whole */
};

struct row_assembler;

/* `file` is for notes, and must outlive it. */
struct row_assembler *row_assembler_new(enum assembly_mode assembly_mode, const char *file);
void row_assembler_free(struct row_assembler *assembler);

/* Readings this close are of one instant, unless they give the same column. It is 0.04 at first. */
void row_assembler_set_instant(struct row_assembler *assembler, double seconds);

/* Returns the readings to add to. Add only while row_assembler_next has no row to give. */
struct readings *row_assembler_readings(struct row_assembler *assembler);
/* Says that the readings so far make whole rows, though more may come. */
void row_assembler_release(struct row_assembler *assembler);
/* Says that no more readings will come. */
void row_assembler_end(struct row_assembler *assembler);

/* Gives a row, which is valid until the next call, or returns READ_WOULD_BLOCK if it needs more
 * readings. READ_HEADER comes only before the end of an input that had no rows. */
enum read_status row_assembler_next(struct row_assembler *assembler, struct row *row);
