/* Slurm's lists of nodes, read and written again. */
#include "support.h"
#include "text/hostlist.h"

enum { MAX_NAMES = 1000 }; /* more would only be slower */

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *list = mem_text((const char *)bytes, length);
    struct names nodes = {0};
    size_t count = hostlist_count(list);
    if (count <= MAX_NAMES || count == NOT_FOUND) {
        REQUIRE((hostlist_expand(list, &nodes, &(struct error){0}) < 0) == (count == NOT_FOUND));
        REQUIRE(nodes.count <= count);
        for (size_t i = 0; i < nodes.count; i++)
            REQUIRE(!strpbrk(nodes.items[i], "[],"));
        struct buf written = {0};
        struct names again = {0};
        add_hostlist(&written, (const char *const *)nodes.items, nodes.count);
        if (hostlist_expand(buf_text(&written), &again, &(struct error){0}) == 0) {
            REQUIRE(again.count == nodes.count);
            for (size_t i = 0; i < again.count; i++)
                REQUIRE(names_find(&nodes, again.items[i]) != NOT_FOUND);
        }
        names_free(&again);
        buf_free(&written);
    }
    names_free(&nodes);
    free(list);
    return 0;
}
