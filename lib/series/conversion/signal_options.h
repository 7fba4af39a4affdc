/* What a user can tell of a log, and the advice to do so. */
#pragma once

#include "signal/convert.h"

struct signal_options {
    struct machine_size size;
    double period; /* of rows that have no time; 0 if it is not given */
};

/* Says why the bound columns give fewer signals than they could. Returns whether it said so. */
bool advise_on_signals(const struct converter *converter);
