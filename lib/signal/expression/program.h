/* Expressions, compiled into a list of operations in which each one's operands come before it. The
 * formulas of signals and the conditions of checks are such programs. */
#pragma once

#include "base/limits.h"
#include "base/names.h"
#include "signal/device.h"

#define NO_OPERATION UINT32_MAX

enum opcode {
    OP_CONSTANT,
    OP_INPUT, /* the caller sets its value */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_BIT_AND,
    OP_LESS,
    OP_AT_MOST,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_AND,
    OP_OR,
    OP_ELSE,
    OP_IF,
    OP_NOT,
    OP_NEEDS_RESET,
    OP_ABS,
    /* Over the devices. */
    OP_TOTAL,
    OP_HIGHEST,
    OP_LOWEST,
    /* Over time. These keep a history. */
    OP_MEAN,
    OP_MIN,
    OP_MAX,
    OP_SLOPE,
    OP_GROWTH,
    /* These two take no time. */
    OP_LASTED,
    OP_PREVIOUS,
    /* Over the time of a fault. The caller sets their values. */
    OP_AVERAGE,
    OP_PEAK,
    OP_RATE,
};

struct operation {
    enum opcode code;
    enum device_kind kind; /* it has a value for each device of this kind */
    uint32_t left, right;  /* with one operand, both are that one */
    double number;         /* a constant, or a span in seconds */
    bool is_deferred;      /* it is a summary of a fault, or depends on one */
};

/* Zeroed means empty. */
struct expression_program {
    struct operation *operations;
    size_t count, capacity;
    const bool *xid_drains; /* for needs_reset(), by number; or NULL */
};

static inline bool keeps_history(enum opcode code)
{
    return code >= OP_MEAN && code <= OP_PREVIOUS;
}

static inline bool is_trend(enum opcode code)
{
    return code == OP_SLOPE || code == OP_GROWTH;
}

static inline bool is_summary(enum opcode code)
{
    return code >= OP_AVERAGE;
}

/* Adds an operation, unless the program has the same one already. Returns its place. */
uint32_t program_add(struct expression_program *program, struct operation operation);
/* Returns the longest span of a slope or growth that this operation depends on, or 0. */
double program_trend_span(const struct expression_program *program, uint32_t operation);
void program_free(struct expression_program *program);
