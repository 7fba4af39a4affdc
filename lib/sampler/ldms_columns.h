/* Reads meminfo, vmstat and stat, under the names that LDMS and tsjoin give. */
#pragma once

#include "sampler/kernel_files.h"
#include "sampler/sample.h"

/* Fails if one of the files cannot be read. */
MUST_CHECK int add_ldms_columns(struct sample *sample, struct kernel_files *files,
                                struct error *err);
