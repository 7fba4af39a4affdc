#include "frame/commands.h"

#include <stdio.h>

/* The kernel keeps 15 bytes of a command's name. */
enum { ENTRY_BYTES = sizeof "/123456789012345/" };

size_t commands_slot_of(const struct schema *schema)
{
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++)
        if (column_is_field(c) && fnmatch(COLUMN_COMMANDS "*", c->name, FNM_CASEFOLD) == 0)
            return c->slot;
    return NOT_FOUND;
}

bool commands_have(const char *list, const char *command)
{
    char entry[ENTRY_BYTES];
    snprintf(entry, sizeof entry, "/%.15s/", command);
    return strstr(list, entry) != NULL;
}

/* A name with a slash would pass for two others. */
void commands_add(struct buf *list, const char *command)
{
    if (list->length == 0)
        buf_add_char(list, '/');
    if (!strchr(command, '/') && !commands_have(buf_text(list), command))
        buf_add_format(list, "%s/", command);
}
