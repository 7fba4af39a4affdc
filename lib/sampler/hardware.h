/* Samples InfiniBand ports, links' speeds, PCIe, EDAC, temperatures and thermal throttling from
 * /sys. A driver may ask its device for each value, so a read that hangs leaves that value missing.
 */
#pragma once

#include "sampler/sample.h"

struct hardware;

/* The directory must outlive the result. */
struct hardware *hardware_new(const char *sys);
void hardware_free(struct hardware *hardware);

/* `now` is in seconds. */
void add_hardware_columns(struct sample *sample, struct hardware *hardware, double now);
