/* Copies bytes to several pipes, so that none of their readers can stop the others. */
#pragma once

#include "base/error.h"
#include "base/text_list.h"

/* Goes on until the input ends or every reader has gone. SIGPIPE must be ignored. */
MUST_CHECK int fan_out(int from, const struct text_list *paths, struct error *err);
