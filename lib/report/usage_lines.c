#include "report/usage_lines.h"

#include "frame/usage.h"
#include "text/escape.h"
#include "text/units.h"

static const struct {
    const char *heading;
    int width;
} parts[USE_PARTS] = {{"PROGRAM", 17}, {"USER", 12},   {"JOB", 9},    {"PROCESSES", 10},
                      {"CORES", 7},    {"MEMORY", 10}, {"DISK/s", 10}};

static struct use read_use(const struct row *sample, enum usage_table table, size_t row)
{
    struct use use = {0};
    for (enum usage_part part = 0; part < USE_PARTS; part++) {
        char *name = usage_column_name(table, row, part);
        if (part < USE_PROCESSES)
            use.texts[part] = name ? row_text(sample, schema_field(sample->schema, name)) : NULL;
        else
            use.amounts[part] = row_number(sample, schema_find(sample->schema, name));
        free(name);
    }
    return use;
}

static int by_use(const void *left, const void *right)
{
    const double *a = ((const struct use *)left)->amounts,
                 *b = ((const struct use *)right)->amounts;
    return ORDER(round(10 * b[USE_CORES]), round(10 * a[USE_CORES]))
               ?: ORDER(b[USE_BYTES], a[USE_BYTES]);
}

/* Texts are set left, and numbers right. */
static void add_cell(struct buf *to, enum usage_part part, const char *text)
{
    int room = (int)fmax(parts[part].width - (double)display_width(text), 1);
    buf_add_format(to, "%*s%s%*s", part < USE_PROCESSES ? 0 : room, "", text,
                   part < USE_PROCESSES ? room : 0, "");
}

static void add_use(struct buf *to, const struct use *use)
{
    struct buf cell = {0};
    for (enum usage_part part = 0; part < USE_PARTS; part++, cell.length = 0) {
        if (part < USE_PROCESSES)
            add_printable_text(&cell,
                               text_or(use->texts[part], part == USE_COMMAND ? "(all)" : ""));
        else if (part <= USE_CORES)
            buf_add_format(&cell, "%.*f", part == USE_CORES, use->amounts[part]);
        else if (use->amounts[part] > 0)
            add_rounded_bytes(&cell, use->amounts[part]);
        add_cell(to, part, buf_text(&cell));
    }
    while (to->data[to->length - 1] == ' ')
        to->length--;
    buf_add_char(to, '\n');
    buf_free(&cell);
}

void add_usage_lines(struct buf *to, const struct row *sample)
{
    for (enum usage_table table = 0; table < USAGE_TABLES; table++) {
        struct use uses[MOST_USAGE_ROWS];
        size_t count = 0;
        for (size_t row = 0; row < usage_rows(table); row++)
            count += (uses[count] = read_use(sample, table, row)).amounts[USE_PROCESSES] > 0;
        qsort(uses, count, sizeof *uses, by_use);
        if (table == USAGE_BY_PROGRAM && count > 0) {
            buf_add_char(to, '\n');
            for (enum usage_part part = 0; part < USE_PARTS; part++)
                add_cell(to, part, parts[part].heading);
            buf_add_char(to, '\n');
        }
        for (size_t i = 0; i < count; i++)
            add_use(to, &uses[i]);
    }
}
