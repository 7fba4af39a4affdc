#include "series/parcel.h"

#include <string.h>
#include <zstd.h>

#include "base/mem.h"

/* With enough room and our own bytes, zstd can fail only for want of memory. */
static size_t checked(size_t result)
{
    if (ZSTD_isError(result))
        mem_exhausted();
    return result;
}

struct parcel parcel_pack(void *memory, size_t bytes)
{
    size_t room = ZSTD_compressBound(bytes);
    void *roomy = mem_resize(NULL, room, 1);
    size_t packed_bytes = checked(ZSTD_compress(roomy, room, memory, bytes, 1));
    /* A copy, since a shrunken block would keep a large hole from being used again. */
    void *packed = memcpy(mem_resize(NULL, packed_bytes, 1), roomy, packed_bytes);
    free(roomy);
    free(memory);
    return (struct parcel){packed, packed_bytes, bytes};
}

void *parcel_unpack(struct parcel *parcel, size_t room)
{
    void *memory = mem_resize(NULL, room, 1);
    checked(ZSTD_decompress(memory, parcel->bytes, parcel->packed, parcel->packed_bytes));
    parcel_free(parcel);
    return memory;
}

void parcel_free(struct parcel *parcel)
{
    free(parcel->packed);
    *parcel = (struct parcel){0};
}
