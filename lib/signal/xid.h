/* What the numbers of NVIDIA's Xid errors mean, for the checks and for the kernel's log. */
#pragma once

enum xid_class {
    XID_OF_PROGRAM,
    XID_NEEDS_NOTHING,
    XID_NEEDS_RESET,
    XID_GPU_LOST,
};

struct xid {
    enum xid_class class;
    const char *evidence; /* a template, in which %k is the number and %t the driver's words */
    unsigned short numbers[12]; /* ended by a 0 */
};

const struct xid *xid_of(double number);
