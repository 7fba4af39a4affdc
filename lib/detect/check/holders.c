#include "detect/check/holders.h"

void holder_columns_free(struct holder_columns *columns)
{
    names_free(&columns->devices);
    free(columns->of);
    *columns = (struct holder_columns){0};
}

void holder_columns_bind(struct holder_columns *columns, const struct schema *schema)
{
    holder_columns_free(columns);
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        enum leader_part part;
        char *device = holder_column_device(c->name, &part);
        if (!device)
            continue;
        size_t known = columns->devices.count, number = names_add(&columns->devices, device);
        if (number == known)
            memset(RESIZE(columns->of, known + 1)[number], 0, sizeof *columns->of);
        columns->of[number][part] = c;
        free(device);
    }
}

static void keep_first(struct holders *holders, size_t count)
{
    while (holders->count > count) {
        struct holder *holder = &holders->items[--holders->count];
        free(holder->device);
        culprit_copy(&holder->process, NULL);
    }
}

void holders_take(struct holders *holders, const struct holder_columns *columns,
                  const struct row *row)
{
    keep_first(holders, columns->devices.count);
    for (size_t i = 0; i < columns->devices.count; i++) {
        if (i == holders->count)
            RESIZE(holders->items, ++holders->count)[i] = (struct holder){0};
        struct holder *holder = &holders->items[i];
        if (!same_text(holder->device, columns->devices.items[i]))
            replace_text(&holder->device, columns->devices.items[i]);
        struct culprit_room room;
        struct culprit process = culprit_in(row, columns->of[i], &room);
        culprit_copy(&holder->process, &process);
    }
}

const struct culprit *holder_of(const struct holders *holders, const char *device)
{
    for (size_t i = 0; i < holders->count; i++)
        if (same_text(holders->items[i].device, device) && holders->items[i].process.name)
            return &holders->items[i].process;
    return NULL;
}

void holders_free(struct holders *holders)
{
    keep_first(holders, 0);
    free(holders->items);
}
