/* Runs a program. NaN means unknown, and 0 and 1 false and true. */
#pragma once

#include "signal/expression/history.h"

/* The values of a program's operations. Zeroed, but for `program`, at the start. */
struct evaluator {
    const struct expression_program *program;
    struct per_device values[DEVICE_KINDS];
    bool *is_knowable;                /* of each operation */
    struct instruction *instructions; /* what a run computes, in order */
    size_t instruction_count, instruction_capacity;
};

/* What one node's functions over time remember. Zeroed means empty. */
struct histories {
    struct per_device of[DEVICE_KINDS];
};

/* Call before the first run, and whenever there are new devices or inputs. `is_given` has an item
 * for each operation, and marks the inputs that the caller will set. The others stay unknown, and
 * what depends on them alone is never computed. */
void evaluator_prepare(struct evaluator *evaluator, const size_t devices[DEVICE_KINDS],
                       const bool *is_given);
/* Leaves out of later runs what no wanted operation depends on, until evaluator_prepare. Functions
 * over time go on, as a later input may call for them. Also marks in `is_wanted` all that stays. */
void evaluator_prune(struct evaluator *evaluator, bool *is_wanted);
/* Returns whether the operation can have a value, with the inputs that are given. */
static inline bool evaluator_can_know(const struct evaluator *evaluator, uint32_t operation)
{
    return evaluator->is_knowable[operation];
}
/* The last three are for functions over time: `time` is the start of a step of that length. */
void evaluator_run(struct evaluator *evaluator, struct histories *histories, double time,
                   double step);
/* Computes one operation that depends on a summary, whose operands the caller has brought up to
 * date. */
void evaluator_run_deferred(const struct evaluator *evaluator, uint32_t operation, size_t device);
struct history *history_of(const struct evaluator *evaluator, struct histories *histories,
                           const struct operation *op, size_t device);
void evaluator_free(struct evaluator *evaluator);
void histories_free(struct histories *histories);

/* Returns how many values the operation has: one for each device of its kind. */
static inline size_t evaluator_devices(const struct evaluator *evaluator, uint32_t operation)
{
    return evaluator->values[evaluator->program->operations[operation].kind].devices;
}

/* An operation of the node has the same value for any device. Valid until evaluator_prepare. */
static inline double *evaluator_value(const struct evaluator *evaluator, uint32_t operation,
                                      size_t device)
{
    const struct operation *op = &evaluator->program->operations[operation];
    size_t stride = op->kind == OF_NODE ? 0 : evaluator->program->value_count[op->kind];
    return (double *)evaluator->values[op->kind].items + device * stride + op->value_slot;
}
