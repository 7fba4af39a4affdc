/* Detections from the states of a monitor's services, and from operators' drains. */
#pragma once

#include "forensics/investigation.h"
#include "series/input/log_reading.h"

struct open_state {
    size_t node, count; /* the service's detection is the last of that many; 0 if it is OK */
};

/* Zeroed, but for the first, at the start. */
struct service_states {
    struct investigation *investigation;
    struct names services; /* each is a node's number and a name */
    struct open_state *open;
};

struct state_change {
    size_t node;
    const char *service;
    enum service_state state;
    double time;
    const char *evidence; /* or NULL */
};

void service_states_take(struct service_states *states, const struct state_change *change);
/* Ends at this time whatever is still not OK, and frees the rest. */
void service_states_close(struct service_states *states, double time);

/* Reads a table with a column for each service. */
MUST_CHECK int read_state_table(struct investigation *investigation, const struct log_set *logs,
                                const struct log_file *file, struct error *err);
