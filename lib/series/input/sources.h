/* Decides which files are one source, which is read in turn, and which are joined. */
#pragma once

#include "series/input/log_set.h"

/* Gives each file of samples or states its node and its source, and sorts the files. */
void find_sources(struct log_set *logs);
