/* The kinds of device that a quantity can belong to, and how their values combine. */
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
    double both = how == COMBINE_SUM ? a + b : (a < b) == (how == COMBINE_MIN) ? a : b;
    return isnan(a) ? b : isnan(b) ? a : both;
}
