/* The binary files of sysstat, such as /var/log/sysstat/sa24. Their layout changes with its
 * releases, so sysstat's own sadf converts them to text. */
#pragma once

#include "io/input.h"

bool starts_as_sa_file(const struct input *in);
/* Reads the input to its end, and replaces it with what sadf -d prints for all activities. With
 * `salvage`, what sadf printed before it failed is kept. */
MUST_CHECK int sa_file_convert(struct input *in, bool salvage, struct error *err);
