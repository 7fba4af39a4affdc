/* The table of a tool's options, which drives both the parser and the help. */
#pragma once

#include <stdio.h>

#include "base/text_list.h"

/* Exactly one of the targets is set. The value that it starts with is the default. */
struct cli_option {
    const char *name, *value_name, *help;
    bool *flag;
    const char **text;
    struct text_list *list;
    size_t *count; /* a whole number from `least` to `most` */
    double *real;  /* likewise, with a fraction */
    size_t *choice;
    double least, most;
    const char *const *choices;
    char letter; /* or 0 */

    /* The rest matter only in a tool with verbs. The macros below take them after the help. */
    bool describes_input; /* only verbs that read rows read it */
    unsigned verbs;       /* the VERB_BITs of the verbs that read it; 0 means all */
    const char *or_with;  /* the name of an option that makes any verb read this one; or NULL */
};

#define VERB_BIT(index) (1U << (index))

#define FLAG(short_name, name, target, help, ...)                                                  \
    {                                                                                              \
        name, NULL, help, .letter = (short_name), .flag = (target), __VA_ARGS__                    \
    }
#define TEXT(short_name, name, value, target, help, ...)                                           \
    {                                                                                              \
        name, value, help, .letter = (short_name), .text = (target), __VA_ARGS__                   \
    }
#define LIST(short_name, name, value, target, help, ...)                                           \
    {                                                                                              \
        name, value, help, .letter = (short_name), .list = (target), __VA_ARGS__                   \
    }
#define COUNT(short_name, name, target, low, high, help, ...)                                      \
    {                                                                                              \
        name, "N", help, .letter = (short_name), .count = (target), .least = (low),                \
                         .most = (high), __VA_ARGS__                                               \
    }
#define REAL(short_name, name, value, target, low, high, help, ...)                                \
    {                                                                                              \
        name, value, help, .letter = (short_name), .real = (target), .least = (low),               \
                           .most = (high), __VA_ARGS__                                             \
    }
#define CHOICE(short_name, name, value, target, names, help, ...)                                  \
    {                                                                                              \
        name, value, help, .letter = (short_name), .choice = (target), .choices = (names),         \
                           __VA_ARGS__                                                             \
    }

/* The options on a command line, each once, in their order. The caller frees `items`. */
struct option_list {
    const struct cli_option **items;
    size_t count;
};

/* Returns whether the list has the option with this long name, which may be NULL. */
bool option_list_has(const struct option_list *list, const char *name);

/* Sets the targets of the options given. Each table ends with a zeroed entry, and the list of
 * tables with NULL. Parsing continues after a bad option, so that -o and --to still decide where
 * the error goes. */
MUST_CHECK int options_parse(const struct cli_option *const *tables, int argc, char **argv,
                             struct text_list *operands, struct option_list *given,
                             struct error *err);
void options_print(const struct cli_option *table, FILE *to);
void options_free(const struct cli_option *const *tables);

/* Parses the value of --`option` as a duration of 0, or of a second or more. NULL gives NaN. */
MUST_CHECK int parse_duration_option(const char *option, const char *text, double *seconds,
                                     struct error *err);
/* Returns the names, which end with NULL, as "a, b or c". The caller frees it. */
char *join_alternatives(const char *const *names);
