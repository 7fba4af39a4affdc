/* The stage that puts each query to a person, records the answers, and passes them on. */
#pragma once

#include "base/text_list.h"
#include "frame/sink.h"

struct prompt_options {
    const char *labels;
    const char *windows, *keys, *oracle; /* any may be NULL */
    struct text_list classes;
    const char *healthy; /* NULL to take it from the input */
    size_t metrics;
    const char *silences;     /* the rules file to offer silences for, or NULL */
    struct text_list samples; /* that the windows were cut from */
    bool *has_quit;           /* is set if the person asks to stop */
};

struct sink *prompt_new(const struct prompt_options *options, struct sink *next);
