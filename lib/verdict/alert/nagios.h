/* Sends passive checks to Nagios's command file. */
#pragma once

#include "verdict/alert/node_verdicts.h"

/* Zeroed, but for the first two, at the start. */
struct nagios {
    const char *path, *service;
    double waited, last_sent, hurried_until;
    size_t lost;
};

/* Sends a node's latest verdict. A failure is only noted. */
void nagios_send(struct nagios *nagios, const struct series *node, const struct evidence *evidence);
