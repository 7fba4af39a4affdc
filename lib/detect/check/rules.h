/* The checks, messages, expectations and silences of rules files, compiled. vitals-rules(5)
 * describes the format. */
#pragma once

#include "base/buf.h"
#include "base/text_list.h"
#include "detect/check/class_assessment.h"
#include "detect/check/expectation.h"
#include "detect/check/sentence.h"
#include "detect/check/silence.h"
#include "detect/events/messages.h"
#include "frame/assessment.h"
#include "frame/leaders.h"

enum { MOST_CHECK_SIGNALS = 6 };

/* Faults of one subsystem that meet in time are one finding. */
enum subsystem {
    SUBSYSTEM_NONE,
    SUBSYSTEM_CPU,
    SUBSYSTEM_MEMORY,
    SUBSYSTEM_STORAGE,
    SUBSYSTEM_NETWORK,
    SUBSYSTEM_MACHINE
};

/* The texts of these two belong to the rules. */
struct condition {
    struct assessment assessment;
    const char *advice;    /* what to look at next, or NULL */
    enum device_kind kind; /* it holds or not for each device of this kind */
    const char *devices;   /* patterns of the only ones to count, with spaces between; or NULL */
    uint32_t raises, sustains;
    double wait, clear; /* seconds; `clear` is NaN until it is known */
    bool has_shortcut;  /* with --now, it need not wait */
    uint32_t shortcut;  /* where this holds too; NO_OPERATION for anywhere */
    double trend_span;  /* how far before it first holds the fault began */
    size_t sentence;    /* NOT_FOUND if it has none */
    bool tells_rise;    /* it has a trend, or its sentence a rate() */
    enum { BLAME_LEADER, BLAME_JOB, BLAME_HOLDER } blame;
    enum leader_kind leader;
    uint32_t least_lead; /* that a process must have to be the culprit; NO_OPERATION for none */
};

struct check {
    const char *name;
    size_t first, count; /* of the conditions; with none, only events speak for it */
    size_t rank;         /* its place among the checks */
    /* These three hold for a condition that has none of its own. */
    enum fault_scope scope;
    enum action action;
    const char *advice;
    const char *needs; /* the data without which it cannot be judged, or NULL */
    bool needs_repair; /* its drain stays until a person lifts it */
    enum subsystem subsystem;
    size_t signals[MOST_CHECK_SIGNALS], signal_count; /* the quantities that show it, best first */
};

/* An operation whose value comes from the samples. */
struct rule_input {
    uint32_t operation;
    size_t quantity; /* NOT_FOUND for a column or an expectation */
    char *column;
    enum expected expected;
};

/* Zeroed means empty. */
struct rules {
    struct expression_program program;
    struct names names; /* of the checks, a cause before its symptoms */
    struct check *checks;
    struct condition *conditions;
    size_t condition_count;
    struct sentence *sentences;
    size_t sentence_count;
    struct rule_input *inputs;
    size_t input_count;
    struct silence_rule *silences;
    size_t silence_count;
    struct expectation *expectations;
    size_t expectation_count;
    struct messages messages;
    struct class_assessments classes;
    struct names definitions; /* by `let` */
    uint32_t *defined;        /* the operation of each */
    struct names texts;
};

/* Where the rules come from. */
struct rule_files {
    const char *base; /* NULL for the built-in rules */
    struct text_list added;
};

/* Free the rules even if these two fail. `listing` may be NULL, and else gets one file that has the
 * same effect as all. */
MUST_CHECK int rules_load(struct rules *rules, const struct rule_files *files, struct buf *listing,
                          struct error *err);
/* Adds the text of a file. */
MUST_CHECK int rules_read_file(const char *path, struct buf *text, struct error *err);
/* Adds one file, whose checks and names replace those of earlier ones. `name` is for messages. */
MUST_CHECK int rules_parse(struct rules *rules, const char *text, const char *name,
                           struct error *err);
void rules_free(struct rules *rules);

/* The text of the built-in messages, which every set of rules has. */
extern const char builtin_messages[];

/* Returns the built-in check of this name, or NULL. */
const struct check *builtin_check(const char *name);
/* Returns the check that describes a verdict: that of the rules, else the built-in one, or NULL. */
const struct check *rules_find_check(const struct rules *rules, const char *verdict);
bool rules_silence(const struct rules *rules, const struct silence_subject *subject);

/* Returns how far back the condition's longest trend looks, at this length of a step. */
static inline double trend_seconds(const struct condition *condition, double step)
{
    return condition->trend_span > 0 ? fmax(condition->trend_span, MIN_TREND_STEPS * step) : 0;
}
