#include "signal/expression/program.h"

static bool is_same(const struct operation *a, const struct operation *b)
{
    return a->code == b->code && a->left == b->left && a->right == b->right &&
           a->number == b->number;
}

uint32_t program_add(struct expression_program *program, struct operation operation)
{
    for (size_t i = 0; i < program->count && operation.code != OP_INPUT; i++)
        if (is_same(&program->operations[i], &operation))
            return (uint32_t)i;
    RESERVE(program->operations, program->capacity, program->count + 1);
    program->operations[program->count] = operation;
    return (uint32_t)program->count++;
}

/* Returns a flag for each operation up to this one: whether this one depends on it, or is it. The
 * caller frees them. */
static bool *program_dependencies(const struct expression_program *program, uint32_t operation)
{
    bool *is_used = NEW(bool, operation + 1);
    is_used[operation] = true;
    for (size_t i = operation + 1; i-- > 0;) {
        const struct operation *op = &program->operations[i];
        if (is_used[i] && op->code > OP_INPUT)
            is_used[op->left] = is_used[op->right] = true;
    }
    return is_used;
}

double program_trend_span(const struct expression_program *program, uint32_t operation)
{
    bool *is_used = program_dependencies(program, operation);
    double span = 0;
    for (size_t i = 0; i <= operation; i++)
        if (is_used[i] && is_trend(program->operations[i].code))
            span = fmax(span, program->operations[i].number);
    free(is_used);
    return span;
}

void program_free(struct expression_program *program)
{
    free(program->operations);
    *program = (struct expression_program){0};
}
