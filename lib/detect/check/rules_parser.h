/* What the parts of the parser of rules files share. */
#pragma once

#include "detect/check/rules.h"

struct rules_parser {
    struct expression_parser expression;
    struct rules *rules;
    const char *file;
    size_t line;
    struct names own_checks, own_definitions; /* of this file, which may not replace them */
    struct check *check;                      /* the open one, or NULL */
    size_t entry_line;                        /* of that, or of the open event */
    bool is_described;                        /* the open check has a scope, an action or advice */
    size_t run_start; /* the first of the latest conditions that stand one after another */
    bool run_has_ended;
    struct message_parser events;
};

/* Reads a statement that belongs to a check or to its conditions. Returns 1 if it was one, and 0
 * if it is something else. */
MUST_CHECK int parse_attribute(struct rules_parser *parser, struct error *err);
/* Fails unless the operation, which may be NO_OPERATION, can serve the condition. */
MUST_CHECK int check_operation(const struct rules *rules, const struct condition *condition,
                               uint32_t operation, bool is_said, struct error *err);
/* Gives the open check's conditions what they have from it, and fails if it is incomplete. */
MUST_CHECK int complete_check(struct rules_parser *parser, struct error *err);
