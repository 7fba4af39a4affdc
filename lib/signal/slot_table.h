/* Numbers the names of a stream's headers. Where names come and go, a new one takes the number of
 * one that has long been absent, so that what is kept for each does not grow without end. */
#pragma once

#include "base/names.h"

/* Zeroed means empty. Headers are counted from 1. */
struct slot_table {
    struct names names;
    struct slot {
        uint64_t born, seen; /* the first and the latest header that had the name */
        double absent_since; /* NaN until it is found absent */
    } * slots;
    size_t capacity, hand;
};

/* `now` is the data's time, which never steps back. With NaN no number is used again. */
size_t slot_table_take(struct slot_table *table, const char *name, uint64_t header, double now);
void slot_table_free(struct slot_table *table);
