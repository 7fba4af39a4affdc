/* The devices that tell nothing of a node's health, in any collector's DEVICE:NAME or NAME#DEVICE.
 */
#include "signal/collectors/collectors.h"

static const struct metric_row rows[] = {
    NO_MEMORY_DISKS("", ":*"),
    NO_MEMORY_DISKS("*#", ""),
    /* Images are always full. */
    EXCLUDED("/snap/*:*"),
    EXCLUDED("/var/lib/snapd/snap/*:*"),
    {0},
};

const struct metric_group device_groups[] = {{"any", rows, NULL}, {0}};
