#include "series/input/node_names.h"

#include <ctype.h>

#include "base/mem.h"

/* Past so many, new names stay as they are. */
enum { MOST_HOSTS = 1 << 17 };

const char *node_names_settle(struct node_names *names, const char *name)
{
    if (!name || names->hosts.count >= MOST_HOSTS)
        return name;
    /* What follows the dot of an address, or of a name such as run.2, is no domain. */
    const char *dot = strchrnul(name, '.');
    if (*dot && !isalpha((unsigned char)dot[1]))
        return name;
    char *host = mem_text(name, (size_t)(dot - name));
    size_t known = names->hosts.count, number = names_add(&names->hosts, host);
    free(host);
    if (number == known)
        RESERVE(names->first, names->capacity, known + 1)[known] = *dot ? mem_strdup(name) : NULL;
    const char *first = names->first[number];
    return !first ? names->hosts.items[number] : *dot ? name : first;
}

void node_names_free(struct node_names *names)
{
    for (size_t i = 0; i < names->hosts.count; i++)
        free(names->first[i]);
    free(names->first);
    names_free(&names->hosts);
}
