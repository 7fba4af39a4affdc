/* A site's statement of what a node should have. The rules read these as expected.KIND. */
#pragma once

#include "base/error.h"
#include "signal/device.h"

enum expected {
    EXPECTED_NOTHING,
    EXPECTED_MOUNT,
    EXPECTED_LINK,
    EXPECTED_PROCESS,
    EXPECTED_GPUS,
    EXPECTED_CPUS,
    EXPECTED_MEMORY,
    EXPECTED_KINDS
};

struct expectation {
    enum expected kind;
    char *device; /* NULL for the node itself */
    double
        amount;  /* in the unit of its signal; 1 for a mount or process, and 0 for any link speed */
    char *nodes; /* a pattern, or NULL for all */
};

/* Returns what a name such as expected.gpus stands for, which may be EXPECTED_NOTHING. */
enum expected expected_named(const char *name);
enum device_kind expected_device_kind(enum expected kind);

/* Reads what follows the word `expect`. Free it even if it fails. */
MUST_CHECK int expectation_parse(struct expectation *expectation, const char *text,
                                 struct error *err);
/* `node` may be NULL. */
bool expectation_is_of(const struct expectation *expectation, const char *node);
void expectation_free(struct expectation *expectation);
