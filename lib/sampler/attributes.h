/* Finds the files of /sys that hold InfiniBand, PCIe, EDAC, temperature and throttling values. */
#pragma once

#include "frame/row.h"

enum attribute_type {
    ATTRIBUTE_COUNT,       /* a column is the sum of its files */
    ATTRIBUTE_TEMPERATURE, /* in thousandths of a degree; a column is the highest of its files */
    ATTRIBUTE_LEAST,       /* a column is the lowest of its files */
};

/* A file that holds one value. Those of one column lie together. */
struct attribute {
    char *path, *device; /* the device may be NULL */
    const char *metric, *source;
    enum attribute_type type;
    double period; /* the seconds for which a reading serves */
    double due;
    union cell value;
};

struct attribute_list {
    struct attribute *items;
    size_t count, capacity;
};

/* Reads only names and topology, which involves no device. */
struct attribute_list find_attributes(const char *sys);
void attribute_list_free(struct attribute_list *list);
