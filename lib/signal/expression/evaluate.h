/* Runs a plan on several samples or steps at once, each in a lane of its own. */
#pragma once

#include "base/isa.h"
#include "signal/expression/history.h"
#include "signal/expression/plan.h"

/* A set of lanes fits in 64 bits. */
enum { MOST_LANES = 64 };

/* The values of a plan's operations. Zeroed means empty. */
struct evaluator {
    const struct plan *plan;
    uint64_t version; /* of the plan */
    double *values;
    size_t stride; /* the lanes that each value has room for */
    size_t lanes;
    size_t lane; /* that evaluator_value is about */
};

/* Call it before setting the inputs of a run. An input that was set in a lane stays so until the
 * plan changes or there are more lanes, and is unknown before. */
void evaluator_start(struct evaluator *evaluator, const struct plan *plan, size_t lanes);
/* `steps` has one for each lane, and a node's are in the order of time. It may be NULL if there is
 * no function over time. */
void evaluator_run(struct evaluator *evaluator, const struct history_step *steps);
/* Computes one operation that depends on a summary, whose operands the caller has brought up to
 * date. */
void evaluator_run_deferred(const struct evaluator *evaluator, uint32_t operation, size_t device);
void evaluator_free(struct evaluator *evaluator);

/* Returns the value in each lane. */
static inline double *evaluator_lanes(const struct evaluator *evaluator, uint32_t operation,
                                      size_t device)
{
    return evaluator->values + plan_value(evaluator->plan, operation, device) * evaluator->stride;
}

static inline double *evaluator_value(const struct evaluator *evaluator, uint32_t operation,
                                      size_t device)
{
    return evaluator_lanes(evaluator, operation, device) + evaluator->lane;
}

/* Returns the early reading of a trend, as histories_advance gives it. */
struct reading evaluator_early_reading(const struct evaluator *evaluator, uint32_t trend,
                                       size_t device);

/* The lanes in which an operation is known, and is true, for any device. */
struct lane_truths {
    uint64_t known, holding;
};

struct lane_truths evaluator_truths(const struct evaluator *evaluator, uint32_t operation);

/* The kernels of those two. */
typedef void run_lanes_function(const struct evaluator *evaluator,
                                const struct history_step *steps);
run_lanes_function EVERY_BUILD(run_lanes);
typedef struct lane_truths find_truths_function(const double *values, size_t stride, size_t devices,
                                                size_t lanes);
find_truths_function EVERY_BUILD(find_truths);
