#include "signal/slot_table.h"

#include <math.h>

#include "base/mem.h"

enum { SPARE_SLOTS = 64, MOST_TRIED = 16 };

static const double seconds_until_dead = 1800;

/* The hand goes round the table, so that each search is short. */
static size_t find_dead(struct slot_table *table, uint64_t header, double now)
{
    for (size_t tried = 0; table->names.count >= SPARE_SLOTS && tried < MOST_TRIED; tried++) {
        table->hand = (table->hand + 1) % table->names.count;
        struct slot *slot = &table->slots[table->hand];
        if (header - slot->seen >= 2 && isnan(slot->absent_since))
            slot->absent_since = now;
        if (now - slot->absent_since >= seconds_until_dead)
            return table->hand;
    }
    return NOT_FOUND;
}

size_t slot_table_take(struct slot_table *table, const char *name, uint64_t header, double now)
{
    size_t number = names_find(&table->names, name);
    if (number == NOT_FOUND) {
        if ((number = find_dead(table, header, now)) == NOT_FOUND)
            number = names_add(&table->names, name);
        else
            names_replace(&table->names, number, name);
        RESERVE(table->slots, table->capacity, number + 1)[number].born = header;
    }
    table->slots[number].seen = header;
    table->slots[number].absent_since = NAN;
    return number;
}

void slot_table_free(struct slot_table *table)
{
    names_free(&table->names);
    free(table->slots);
}
