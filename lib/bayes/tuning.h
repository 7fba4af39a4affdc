/* Chooses how far a service's state may stray from the same state on other services. */
#pragma once

#include "bayes/league.h"
#include "bayes/season.h"

/* Returns the starting deviation under which the games of nodes left out are predicted best. For
 * two classes. `passes` and `seed` are as for season_schedule. */
double choose_deviation(const struct season *season, const struct rules *rules, size_t passes,
                        uint64_t seed);
