/* What is left of a program for the inputs and the devices that a stream has. */
#pragma once

#include "signal/device_slots.h"
#include "signal/expression/program.h"

/* An operation for one device. Its operands and its result are the numbers of values. */
struct instruction {
    enum opcode code;
    uint32_t left, right, result;
    uint32_t operation;
    union {
        uint32_t devices; /* that it sums up, whose values start at `left` */
        uint32_t history; /* the slot of a function over time */
    };
};

/* After its results, a trend has the times and then the values of its early readings. */
enum { TREND_VALUES = 3 };

/* Where an operation has its values. All that can never be known share value 0. */
struct value_place {
    uint32_t first;
    bool is_by_device, is_knowable;
};

/* Zeroed, but for `program`, at the start. */
struct plan {
    const struct expression_program *program;
    uint64_t version;
    size_t devices[DEVICE_KINDS];
    struct value_place *places; /* of each operation */
    size_t value_count;
    struct instruction *instructions; /* in the order in which they run */
    size_t instruction_count, instruction_capacity;
    struct device_slots histories; /* by operation */
};

/* Call it at first, and whenever there are new devices or inputs. `is_given` has an item for each
 * operation, and marks the inputs that will be set. The others stay unknown, and what depends on
 * them alone is never computed. */
void plan_make(struct plan *plan, const size_t devices[DEVICE_KINDS], const bool *is_given);
/* Leaves out what no wanted operation depends on. Functions over time go on, as a later input may
 * call for them. Also marks in `is_wanted` all that stays. */
void plan_prune(struct plan *plan, bool *is_wanted);
void plan_free(struct plan *plan);

/* Returns whether the operation can have a value, with the inputs that are given. */
static inline bool plan_can_know(const struct plan *plan, uint32_t operation)
{
    return plan->places[operation].is_knowable;
}

/* Returns how many values the operation has: one for each device of its kind. */
static inline size_t plan_devices(const struct plan *plan, uint32_t operation)
{
    return plan->devices[plan->program->operations[operation].kind];
}

/* An operation of the node has the same value for any device. */
static inline uint32_t plan_value(const struct plan *plan, uint32_t operation, size_t device)
{
    struct value_place place = plan->places[operation];
    return place.first + (place.is_by_device ? (uint32_t)device : 0);
}
