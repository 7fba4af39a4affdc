/* What the lines of atop -P hold after their first six fields, by atop(1) of 2.8. Later releases
 * add fields at the ends. */
#pragma once

enum atop_unit {
    ATOP_END,
    ATOP_UNUSED,
    ATOP_DEVICE,     /* a part of the name of the line's device */
    ATOP_SCALE,      /* ticks a second, or the bytes of a page */
    ATOP_LEVEL,      /* kept as it is */
    ATOP_PAGES,      /* to bytes */
    ATOP_COUNT,      /* in the interval; to a second */
    ATOP_PAGE_COUNT, /* to bytes a second */
    ATOP_TICKS,      /* to cores */
};

struct atop_field {
    enum atop_unit unit;
    const char *name; /* of a device, what goes before it */
};

/* Returns the fields of a label's lines, or NULL if they are not read. `first` is the line's first.
 */
const struct atop_field *atop_fields_of(const char *label, const char *first);
