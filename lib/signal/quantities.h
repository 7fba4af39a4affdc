/* The vocabulary that every collector's metrics are translated into. */
#pragma once

#include "signal/device.h"

/* Signals that tell of one thing, of which a finding shows one. */
enum family {
    FAMILY_UNSTATED,
    FAMILY_NONE, /* it is shown only for a check that names it */
    FAMILY_SIZE, /* of the node; it is never the reason of a finding */
    FAMILY_CPU,
    FAMILY_KERNEL,
    FAMILY_MEMORY,
    FAMILY_PAGING,
    FAMILY_WAITING,
    FAMILY_DISK,
    FAMILY_LUSTRE,
    FAMILY_SPACE,
    FAMILY_PROCESSES,
    FAMILY_FILES,
    FAMILY_LOSS,
    FAMILY_NETWORK,
    FAMILY_GPU,
    FAMILY_HEAT,
    FAMILY_POWER,
    FAMILY_ERRORS,
};

struct peer_difference {
    /* A first rank may always hold more of an amount, so only its growth is compared. */
    enum { PEERS_UNSTATED, PEERS_NOT_COMPARED, PEERS_BY_LEVEL, PEERS_BY_GROWTH } comparison;
    /* A difference matters if it is more than `least`, plus this share of the smaller value. */
    double least, least_share;
    bool has_lowest; /* the lowest of its devices is compared too */
};

struct quantity {
    const char *name;
    const char *unit;
    const char *meaning;      /* NULL if it only feeds the formulas, and is no signal */
    const char *formula;      /* gives it from those above it where no column does; may be NULL */
    const char *other_source; /* for the list, if it can come from something other than a metric */
    enum device_kind kind;
    enum combination combination;
    bool is_code; /* a mean of its values would mean nothing, so a step takes the latest */
    bool is_worse_low;
    bool is_traffic; /* of a link or a disk, which one above it repeats */

    /* The rest is of signals alone. */
    const char *title; /* in the words of an operator */
    enum family family;
    unsigned rank; /* within the family, from 1 for the most telling */
    /* A person would notice a change of this much, if it is also this share of the level. */
    double least_change, least_share;
    const char *whole; /* the signal by which to multiply a share or a rate per core, or NULL */
    const char *shown_unit; /* after that; empty for a plain count */
    struct peer_difference peers;
};

extern const struct quantity quantities[];
extern const size_t quantity_count;

/* Returns the quantity's place in the table, or NOT_FOUND. */
size_t quantity_find(const char *name);
/* Does the same, but only for a signal. */
size_t signal_find(const char *name);
/* Returns the name of a field that the entry must have and lacks, or NULL. */
const char *quantity_lack(const struct quantity *quantity);

/* Either may be NULL. */
static inline bool are_of_signal_family(const struct quantity *a, const struct quantity *b)
{
    return a && b && a->family == b->family && a->family > FAMILY_SIZE;
}

static inline bool signal_may_be_reason(const struct quantity *signal)
{
    return signal->family > FAMILY_SIZE;
}

static inline bool quantity_is_signal(const struct quantity *quantity)
{
    return quantity->meaning != NULL;
}
