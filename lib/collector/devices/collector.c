/* The devices that tell nothing of a node's health, in any collector's DEVICE:NAME or NAME#DEVICE.
 */
#include "collector/collector.h"

static const struct metric_row rows[] = {
    NO_MEMORY_DISKS("", ":*"),
    NO_MEMORY_DISKS("*#", ""),
    /* Images are always full. */
    EXCLUDED("/snap/*:*"),
    EXCLUDED("/var/lib/snapd/snap/*:*"),
    {0},
};

static const struct metric_group groups[] = {{"any", rows, NULL}, {0}};

const struct collector devices_collector = {.rank = 1, .groups = groups};
