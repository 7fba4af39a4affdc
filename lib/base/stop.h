/* A request to stop reading, which a signal handler or another thread can make. */
#pragma once

#include <stdbool.h>

/* Call once, before any thread or handler can make a request. */
void stop_init(void);
void stop_request(void);
bool stop_requested(void);
/* Becomes readable on request, so that a wait for input can end. -1 before stop_init. */
int stop_descriptor(void);

double monotonic_seconds(void);
