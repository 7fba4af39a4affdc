/* Each instruction runs over all lanes, so that choosing it is paid for once. */
#include "base/vec.h"
#include "signal/expression/evaluate.h"
#include "signal/expression/operate.h"

/* Whole vectors are computed. The lanes past the last hold old values, which no one reads. */
#define FOR_LANES(lane)                                                                            \
    for (size_t first = 0; first < lanes; first += width)                                          \
    _Pragma("omp simd") for (size_t(lane) = first; (lane) < first + width; (lane)++)

#define OPERATE(code)                                                                              \
    case code:                                                                                     \
        FOR_LANES(lane)                                                                            \
            result[lane] = operate(plan->program, code, left[lane], right[lane]);                  \
        break

INLINE void combine_devices(enum combination how, const double *values, size_t devices,
                            size_t stride, double *result, size_t lanes, size_t width)
{
    FOR_LANES(lane)
        result[lane] = NAN;
    for (; devices > 0; devices--, values += stride)
        FOR_LANES(lane)
            result[lane] = combine(how, result[lane], values[lane]);
}

INLINE void run(const struct evaluator *evaluator, const struct history_step *steps, size_t lanes,
                size_t width)
{
    const struct plan *plan = evaluator->plan;
    double *values = evaluator->values;
    size_t stride = evaluator->stride;
    const struct instruction *at = plan->instructions;
    for (size_t count = plan->instruction_count; count > 0; count--, at++) {
        const double *left = values + at->left * stride, *right = values + at->right * stride;
        double *result = values + at->result * stride;
        switch (at->code) {
            OPERATE(OP_ADD);
            OPERATE(OP_SUBTRACT);
            OPERATE(OP_MULTIPLY);
            OPERATE(OP_DIVIDE);
            OPERATE(OP_LESS);
            OPERATE(OP_AT_MOST);
            OPERATE(OP_EQUAL);
            OPERATE(OP_UNEQUAL);
            OPERATE(OP_AND);
            OPERATE(OP_OR);
            OPERATE(OP_ELSE);
            OPERATE(OP_IF);
            OPERATE(OP_NOT);
            OPERATE(OP_ABS);
        case OP_BIT_AND:
        case OP_NEEDS_RESET:
            for (size_t lane = 0; lane < lanes; lane++)
                result[lane] = operate(plan->program, at->code, left[lane], right[lane]);
            break;
        case OP_TOTAL:
            combine_devices(COMBINE_SUM, left, at->devices, stride, result, lanes, width);
            break;
        case OP_HIGHEST:
            combine_devices(COMBINE_MAX, left, at->devices, stride, result, lanes, width);
            break;
        case OP_LOWEST:
            combine_devices(COMBINE_MIN, left, at->devices, stride, result, lanes, width);
            break;
        default:
            histories_advance(&plan->program->operations[at->operation], at->history, steps, lanes,
                              left, result, plan_devices(plan, at->operation) * stride);
        }
    }
}

void THIS_BUILD(run_lanes)(const struct evaluator *evaluator, const struct history_step *steps)
{
    if (evaluator->lanes == 1)
        run(evaluator, steps, 1, 1);
    else
        run(evaluator, steps, evaluator->lanes, LANES);
}

struct lane_truths THIS_BUILD(find_truths)(const double *values, size_t stride, size_t devices,
                                           size_t lanes)
{
    struct lane_truths found = {0};
    for (; devices > 0; devices--, values += stride) {
        for (size_t first = 0; first < lanes; first += LANES) {
            vec value = load(values + first);
            found.known |= (uint64_t)lane_set(equal(value, value)) << first;
            found.holding |= (uint64_t)lane_set(above(magnitude(value), splat(0))) << first;
        }
    }
    return found;
}
