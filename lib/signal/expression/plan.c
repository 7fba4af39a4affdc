#include "signal/expression/plan.h"

static void add_instructions(struct plan *plan, uint32_t operation)
{
    const struct operation *op = &plan->program->operations[operation];
    size_t devices = plan_devices(plan, operation);
    if (keeps_history(op->code))
        device_slots_take(&plan->histories, operation, op->kind, devices);
    RESERVE(plan->instructions, plan->instruction_capacity, plan->instruction_count + devices + 1);
    for (size_t device = 0; device < devices; device++) {
        struct instruction *own = &plan->instructions[plan->instruction_count++];
        *own = (struct instruction){.code = op->code,
                                    .left = plan_value(plan, op->left, device),
                                    .right = plan_value(plan, op->right, device),
                                    .result = plan_value(plan, operation, device),
                                    .operation = operation};
        if (keeps_history(op->code))
            own->history = device_slot(&plan->histories, operation, device);
        else
            own->devices = (uint32_t)plan_devices(plan, op->left);
    }
}

static bool follows_from_operands(const struct plan *plan, const struct operation *op)
{
    bool left = plan_can_know(plan, op->left), right = plan_can_know(plan, op->right);
    return op->code == OP_OR || op->code == OP_ELSE ? left || right : left && right;
}

void plan_make(struct plan *plan, const size_t devices[DEVICE_KINDS], const bool *is_given)
{
    const struct expression_program *program = plan->program;
    memcpy(plan->devices, devices, sizeof plan->devices);
    plan->devices[OF_NODE] = plan->value_count = 1;
    plan->instruction_count = 0;
    plan->version++;
    RESIZE(plan->places, program->count);
    for (uint32_t i = 0; i < program->count; i++) {
        const struct operation *op = &program->operations[i];
        bool is_knowable = op->code == OP_CONSTANT ||
                           (op->code == OP_INPUT ? is_given[i] : follows_from_operands(plan, op));
        plan->places[i] = (struct value_place){.is_knowable = is_knowable};
        if (!is_knowable && !op->is_deferred)
            continue;
        plan->places[i].first = (uint32_t)plan->value_count;
        plan->places[i].is_by_device = op->kind != OF_NODE;
        plan->value_count += plan_devices(plan, i) * (is_trend(op->code) ? TREND_VALUES : 1);
        if (op->code > OP_INPUT && !op->is_deferred)
            add_instructions(plan, i);
    }
}

void plan_prune(struct plan *plan, bool *is_wanted)
{
    const struct expression_program *program = plan->program;
    for (uint32_t i = (uint32_t)program->count; i-- > 0;) {
        const struct operation *op = &program->operations[i];
        is_wanted[i] = plan_can_know(plan, i) && (is_wanted[i] || keeps_history(op->code));
        if (is_wanted[i] && op->code > OP_INPUT)
            is_wanted[op->left] = is_wanted[op->right] = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < plan->instruction_count; i++)
        if (is_wanted[plan->instructions[i].operation])
            plan->instructions[kept++] = plan->instructions[i];
    plan->instruction_count = kept;
}

void plan_free(struct plan *plan)
{
    device_slots_free(&plan->histories);
    free(plan->places);
    free(plan->instructions);
}
