/* Memory that will most likely not be read again, kept compressed in case it is. */
#pragma once

#include <stddef.h>

/* Zeroed means empty. */
struct parcel {
    void *packed;
    size_t packed_bytes, bytes;
};

/* Takes over `memory`, of which the first `bytes` matter. */
struct parcel parcel_pack(void *memory, size_t bytes);
/* Gives the bytes back in an allocation of `room`, and empties the parcel. */
void *parcel_unpack(struct parcel *parcel, size_t room);
void parcel_free(struct parcel *parcel);
