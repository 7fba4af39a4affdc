/* The verbs of a tool that has several, such as train and predict, and the check of which options
 * each one takes. */
#pragma once

#include "cli/options.h"

/* A tool's table of verbs ends with a zeroed entry. */
struct cli_verb {
    const char *name;
    bool needs_whole_input, writes_model; /* as in struct tool */
    bool reads_no_rows;                   /* so it ignores the options that describe the input */
};

/* Removes the verb from the front of the operands, and sets `verb` to its index. */
MUST_CHECK int verb_take(const struct cli_verb *verbs, struct text_list *operands, size_t *verb,
                         struct error *err);

/* Fails if the verb would ignore a given option. */
MUST_CHECK int verb_check_options(const struct cli_verb *verbs, size_t verb,
                                  const struct option_list *given, struct error *err);
