#include "signal/expression/evaluate.h"

/* An operation for one device, with the places of its values looked up. */
struct instruction {
    const double *left, *right;
    double *result;
    uint32_t operation, device;
    enum opcode code;
};

static void add_instructions(struct evaluator *evaluator, uint32_t operation)
{
    const struct operation *op = &evaluator->program->operations[operation];
    bool reduces = op->code >= OP_TOTAL && !keeps_history(op->code);
    for (uint32_t device = 0; device < evaluator_devices(evaluator, operation); device++) {
        RESERVE(evaluator->instructions, evaluator->instruction_capacity,
                evaluator->instruction_count + 1);
        double *result = evaluator_value(evaluator, operation, device);
        evaluator->instructions[evaluator->instruction_count++] = (struct instruction){
            .left = reduces ? result : evaluator_value(evaluator, op->left, device),
            .right = reduces ? result : evaluator_value(evaluator, op->right, device),
            .result = result,
            .operation = operation,
            .device = device,
            .code = op->code};
    }
}

static bool is_knowable(const struct evaluator *evaluator, const struct operation *op)
{
    bool left = evaluator->is_knowable[op->left], right = evaluator->is_knowable[op->right];
    return op->code == OP_OR || op->code == OP_ELSE ? left || right : left && right;
}

void evaluator_prepare(struct evaluator *evaluator, const size_t devices[DEVICE_KINDS],
                       const bool *is_given)
{
    const struct expression_program *program = evaluator->program;
    for (enum device_kind kind = 0; kind < DEVICE_KINDS; kind++)
        per_device_grow(&evaluator->values[kind], kind == OF_NODE ? 1 : devices[kind],
                        program->value_count[kind] * sizeof(double));
    RESIZE(evaluator->is_knowable, program->count);
    evaluator->instruction_count = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        const struct operation *op = &program->operations[i];
        evaluator->is_knowable[i] =
            op->code == OP_CONSTANT ||
            (op->code == OP_INPUT ? is_given[i] : is_knowable(evaluator, op));
        if (evaluator->is_knowable[i] && op->code > OP_INPUT && !op->is_deferred)
            add_instructions(evaluator, i);
        for (size_t device = 0; device < evaluator_devices(evaluator, i); device++)
            *evaluator_value(evaluator, i, device) = op->code == OP_CONSTANT ? op->number : NAN;
    }
}

void evaluator_prune(struct evaluator *evaluator, bool *is_wanted)
{
    const struct expression_program *program = evaluator->program;
    for (size_t i = program->count; i-- > 0;) {
        const struct operation *op = &program->operations[i];
        is_wanted[i] = evaluator->is_knowable[i] && (is_wanted[i] || keeps_history(op->code));
        if (is_wanted[i] && op->code > OP_INPUT)
            is_wanted[op->left] = is_wanted[op->right] = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < evaluator->instruction_count; i++)
        if (is_wanted[evaluator->instructions[i].operation])
            evaluator->instructions[kept++] = evaluator->instructions[i];
    evaluator->instruction_count = kept;
}

static inline double truth(bool holds, double a, double b)
{
    return isnan(a) || isnan(b) ? NAN : (double)holds;
}

/* A mean of several codes has no bits. */
static inline bool has_bits(double value)
{
    return value >= 0 && value < 0x1p53 && value == floor(value);
}

static inline __attribute__((always_inline)) double apply(const struct expression_program *program,
                                                          enum opcode code, double a, double b)
{
    switch (code) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return b == 0 ? NAN : a / b;
    case OP_BIT_AND:
        return has_bits(a) && has_bits(b) ? (double)((uint64_t)a & (uint64_t)b) : NAN;
    case OP_LESS:
        return truth(a < b, a, b);
    case OP_AT_MOST:
        return truth(a <= b, a, b);
    case OP_EQUAL:
        return truth(a == b, a, b);
    case OP_UNEQUAL:
        return truth(a != b, a, b);
    case OP_AND:
        return truth(a != 0 && b != 0, a, b);
    case OP_OR:
        return isnan(a) && isnan(b) ? NAN : (double)(fabs(a) > 0 || fabs(b) > 0);
    case OP_ELSE:
        return isnan(a) ? b : a;
    case OP_IF:
        return fabs(b) > 0 ? a : NAN;
    case OP_NOT:
        return truth(a == 0, a, a);
    case OP_NEEDS_RESET:
        return truth(has_bits(a) && a < XID_LIMIT && program->xid_drains &&
                         program->xid_drains[(size_t)a],
                     a, a);
    default:
        return fabs(a);
    }
}

static double reduce(const struct evaluator *evaluator, const struct operation *op)
{
    double result = NAN;
    for (size_t device = 0; device < evaluator_devices(evaluator, op->left); device++) {
        double value = *evaluator_value(evaluator, op->left, device);
        result = combine(op->code == OP_TOTAL     ? COMBINE_SUM
                         : op->code == OP_HIGHEST ? COMBINE_MAX
                                                  : COMBINE_MIN,
                         result, value);
    }
    return result;
}

struct history *history_of(const struct evaluator *evaluator, struct histories *histories,
                           const struct operation *op, size_t device)
{
    size_t count = evaluator->program->history_count[op->kind];
    struct per_device *array = &histories->of[op->kind];
    per_device_grow(array, device + 1, count * sizeof(struct history));
    return (struct history *)array->items + device * count + op->history_slot;
}

void evaluator_run(struct evaluator *evaluator, struct histories *histories, double time,
                   double step)
{
    const struct expression_program *program = evaluator->program;
    const struct instruction *at = evaluator->instructions;
    for (size_t left = evaluator->instruction_count; left > 0; left--, at++) {
        if (at->code < OP_TOTAL) {
            *at->result = apply(program, at->code, *at->left, *at->right);
            continue;
        }
        const struct operation *op = &program->operations[at->operation];
        if (!keeps_history(at->code))
            *at->result = reduce(evaluator, op);
        else if (isnan(*at->left))
            *at->result = NAN;
        else
            *at->result = history_advance(history_of(evaluator, histories, op, at->device), op,
                                          *at->left, time, step);
    }
}

void evaluator_run_deferred(const struct evaluator *evaluator, uint32_t operation, size_t device)
{
    const struct operation *op = &evaluator->program->operations[operation];
    *evaluator_value(evaluator, operation, device) =
        apply(evaluator->program, op->code, *evaluator_value(evaluator, op->left, device),
              *evaluator_value(evaluator, op->right, device));
}

void evaluator_free(struct evaluator *evaluator)
{
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++)
        free(evaluator->values[kind].items);
    free(evaluator->is_knowable);
    free(evaluator->instructions);
}

void histories_free(struct histories *histories)
{
    for (size_t kind = 0; kind < DEVICE_KINDS; kind++)
        free(histories->of[kind].items);
    *histories = (struct histories){0};
}
