/* The options of every tool that runs the checks. */
#pragma once

#include "cli/cli.h"
#include "detect/check/rules.h"

/* `files` is a struct rule_files. */
#define RULE_OPTIONS(files)                                                                        \
    TEXT(0, "rules", "FILE", &(files).base, "use these checks in place of the built-in ones"),     \
        LIST(0, "add-rules", "FILE", &(files).added,                                               \
             "add these checks and silences; it may repeat")
