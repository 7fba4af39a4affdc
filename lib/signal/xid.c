#include "signal/xid.h"

#include "base/arith.h"

// clang-format off
static const struct xid xids[] = {
    {XID_GPU_LOST, "The GPU has fallen off the bus (Xid 79)", {79}},
    {XID_NEEDS_RESET, "The GPU reported an uncorrected memory error (Xid %k): %t", {48, 95, 140}},
    {XID_NEEDS_RESET, "The GPU failed to retire or remap memory (Xid %k): %t", {64}},
    {XID_NEEDS_RESET, "The GPU reported an NVLink error (Xid %k): %t", {74}},
    {XID_NEEDS_RESET, "The GPU reported a failure of its firmware (Xid %k): %t", {62, 119, 120}},
    {XID_NEEDS_RESET, "The GPU reported a fault that takes a reset (Xid %k): %t",
     {46, 109, 110, 136, 143, 155, 156, 158}},
    {XID_NEEDS_NOTHING, "The GPU reported memory that must be retired or remapped (Xid %k): %t", {63}},
    {XID_NEEDS_NOTHING, "The GPU reported a high rate of corrected memory errors (Xid %k): %t", {92}},
    {XID_OF_PROGRAM, "A program failed on the GPU (Xid %k): %t", {13, 31, 43, 45, 94}},
};
// clang-format on

const struct xid *xid_of(double number)
{
    static const struct xid other = {XID_NEEDS_NOTHING, "The GPU reported Xid %k: %t", {0}};
    for (size_t i = 0; i < COUNT_OF(xids) && number > 0; i++)
        for (const unsigned short *own = xids[i].numbers; *own; own++)
            if (*own == number)
                return &xids[i];
    return &other;
}
