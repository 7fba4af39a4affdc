/* The states of the checks and of Nagios's services, as rows from which to learn what ends in a
 * drain. A check's column is check:NAME. */
#pragma once

#include "forensics/drains/site_drains.h"

/* Writes a row for each time that a node in service keeps its states. Its label is `drained` if a
 * state that is not OK then leads to a drain, which the key `drain` numbers. */
MUST_CHECK int write_state_spells(const struct investigation *investigation,
                                  const struct site_drains *drains, struct sink *out,
                                  struct error *err);
/* Writes a row for each severity of a check that a node had by its own fault, with all else OK. Its
 * keys say what the check does now, how often it held, and how often a drain followed. */
MUST_CHECK int write_lone_states(const struct investigation *investigation,
                                 const struct site_drains *drains, struct sink *out,
                                 struct error *err);
