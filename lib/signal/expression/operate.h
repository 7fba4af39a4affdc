/* The operations that take one value of each operand. NaN means unknown, and 0 and 1 false and
 * true. They have no branches, so that a loop of one becomes vector code. */
#pragma once

#include "signal/expression/program.h"

static inline double truth(bool holds, double a, double b)
{
    return isunordered(a, b) ? NAN : holds ? 1.0 : 0.0;
}

/* A mean of several codes has no bits. */
static inline bool has_bits(double value)
{
    return value >= 0 && value < 0x1p53 && value == floor(value);
}

static inline __attribute__((always_inline)) double
operate(const struct expression_program *program, enum opcode code, double a, double b)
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
        return truth((a != 0) & (b != 0), a, b);
    case OP_OR:
        return ((fabs(a) > 0) | (fabs(b) > 0)) ? 1.0 : ((a == 0) | (b == 0)) ? 0.0 : NAN;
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
