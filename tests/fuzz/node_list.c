/* Slurm's lists of nodes. */
#include "text/node_list.h"
#include "base/bounds.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *list = mem_text((const char *)bytes, length);
    struct names nodes = {0};
    if (expand_node_list(list, &nodes, &(struct error){0}) == 0) {
        REQUIRE(nodes.count <= MAX_SERIES);
        for (size_t i = 0; i < nodes.count; i++)
            REQUIRE(!strpbrk(nodes.items[i], "[]"));
    }
    names_free(&nodes);
    free(list);
    return 0;
}
