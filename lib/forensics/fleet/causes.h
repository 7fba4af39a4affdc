/* Finds the findings that share a cause. It reads only what a finding's row holds, so rows that are
 * merged later give the same answer. */
#pragma once

#include "forensics/investigation.h"

/* Why findings belong together. A set that was joined in several ways has the last of them. */
enum bond { BOND_NONE, BOND_JOB, BOND_TIME, BOND_SERVER, BOND_OUTAGE };

/* Disjoint sets of findings, by their places in the investigation. */
struct causes {
    size_t *parents;
    enum bond *bonds; /* of the first of each set */
};

struct causes find_causes(const struct investigation *investigation);
/* Returns the first finding of the set. */
size_t cause_of(struct causes *causes, size_t finding);
void causes_free(struct causes *causes);

/* Returns whether the node went down, or fell silent. */
bool is_outage(const struct finding *finding);
/* Returns whether this is how work looks while it waits for a fault elsewhere. */
bool is_symptom(const struct finding *finding);
