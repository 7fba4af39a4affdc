/* Tells the links of containers, guests and tunnels from a node's own. */
#pragma once

#include <stdbool.h>

/* Such a link repeats the traffic of a real one, and goes down with its container or guest. */
bool is_virtual_link(const char *name);
