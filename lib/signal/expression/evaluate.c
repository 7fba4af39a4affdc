#include "signal/expression/evaluate.h"

#include "signal/expression/operate.h"

void evaluator_start(struct evaluator *evaluator, const struct plan *plan, size_t lanes)
{
    evaluator->lanes = lanes;
    evaluator->lane = 0;
    if (evaluator->version == plan->version && lanes <= evaluator->stride)
        return;
    size_t stride = lanes > 1 ? MOST_LANES : 1, count = plan->value_count * stride;
    free(evaluator->values);
    double *values = evaluator->values = mem_aligned(count, sizeof *values);
    evaluator->plan = plan;
    evaluator->version = plan->version;
    evaluator->stride = stride;
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    for (uint32_t i = 0; i < plan->program->count; i++) {
        const struct operation *op = &plan->program->operations[i];
        for (size_t lane = 0; op->code == OP_CONSTANT && lane < stride; lane++)
            evaluator_lanes(evaluator, i, 0)[lane] = op->number;
    }
}

void evaluator_run(struct evaluator *evaluator, const struct history_step *steps)
{
    BEST_BUILD(run_lanes)(evaluator, steps);
}

void evaluator_run_deferred(const struct evaluator *evaluator, uint32_t operation, size_t device)
{
    const struct expression_program *program = evaluator->plan->program;
    const struct operation *op = &program->operations[operation];
    *evaluator_value(evaluator, operation, device) =
        operate(program, op->code, *evaluator_value(evaluator, op->left, device),
                *evaluator_value(evaluator, op->right, device));
}

struct reading evaluator_early_reading(const struct evaluator *evaluator, uint32_t trend,
                                       size_t device)
{
    if (!plan_can_know(evaluator->plan, trend))
        return (struct reading){NAN, NAN};
    const double *result = evaluator_value(evaluator, trend, device);
    size_t stride = plan_devices(evaluator->plan, trend) * evaluator->stride;
    return (struct reading){result[stride], result[2 * stride]};
}

struct lane_truths evaluator_truths(const struct evaluator *evaluator, uint32_t operation)
{
    const struct plan *plan = evaluator->plan;
    size_t devices = plan_can_know(plan, operation) ? plan_devices(plan, operation) : 0;
    return (evaluator->lanes == 1 ? find_truths_scalar : BEST_BUILD(find_truths))(
        evaluator_lanes(evaluator, operation, 0), evaluator->stride, devices, evaluator->lanes);
}

void evaluator_free(struct evaluator *evaluator)
{
    free(evaluator->values);
}
