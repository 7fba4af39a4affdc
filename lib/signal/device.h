/* The kinds of device that a quantity can belong to, and values for each device of a kind. */
#pragma once

#include <math.h>

#include "base/mem.h"

/* The node itself counts as the only device of its kind. */
enum device_kind {
    OF_NODE,
    OF_DISK,
    OF_MOUNT,
    OF_LINK,
    OF_GPU,
    OF_SENSOR,
    OF_SUPPLY,
    OF_JOB,
    OF_SERVICE,
    OF_CARD, /* of PCIe */
    DEVICE_KINDS
};

/* How the devices' values, or the columns that give one value, become one number. */
enum combination { COMBINE_SUM, COMBINE_MAX, COMBINE_MIN };

/* NaN is passed over, so the result is NaN only if both are. */
static inline double combine(enum combination how, double a, double b)
{
    if (isnan(a) || isnan(b))
        return isnan(a) ? b : a;
    return how == COMBINE_SUM ? a + b : (a < b) == (how == COMBINE_MIN) ? a : b;
}

/* The same number of items for each device, device after device. Zeroed means empty. */
struct per_device {
    void *items;
    size_t devices;
};

/* Makes room for this many devices, with `bytes` for each. Returns whether there are new ones,
 * whose items are zeroed. */
static inline bool per_device_grow(struct per_device *array, size_t devices, size_t bytes)
{
    if (devices <= array->devices)
        return false;
    array->items = mem_resize(array->items, devices * bytes + 1, 1);
    memset((char *)array->items + array->devices * bytes, 0, (devices - array->devices) * bytes);
    array->devices = devices;
    return true;
}
