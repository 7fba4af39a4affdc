/* Writes a row for each finding on each node. */
#pragma once

#include "forensics/investigation.h"

MUST_CHECK int findings_write_rows(const struct investigation *investigation, struct sink *out,
                                   struct error *err);
