#include "frame/row.h"

#include "base/mem.h"

const char *row_label(const struct row *row, size_t slot)
{
    const char *label = row_text(row, slot);
    return label && *label && strcmp(label, LABEL_SKIP) != 0 ? label : NULL;
}

void row_copy_keys(const struct row *row, struct field *keys)
{
    const struct column *column = row->schema->columns;
    for (size_t seen = 0; seen < row->schema->field_count; column++) {
        if (column->role == ROLE_KEY)
            *keys++ = row->fields[column->slot];
        seen += column_is_field(column);
    }
}

static size_t fields_bytes(const struct field *fields, size_t count)
{
    size_t bytes = count * sizeof *fields;
    for (size_t i = 0; i < count; i++)
        bytes += fields[i].text ? strlen(fields[i].text) + 1 : 0;
    return bytes;
}

static void copy_fields(struct field *copy, const struct field *fields, size_t count)
{
    char *texts = (char *)(copy + count);
    for (size_t i = 0; i < count; i++) {
        copy[i] = fields[i];
        if (fields[i].text) {
            copy[i].text = texts;
            texts = stpcpy(texts, fields[i].text) + 1;
        }
    }
}

struct field *fields_clone(const struct field *fields, size_t count)
{
    struct field *copy = mem_resize(NULL, fields_bytes(fields, count), 1);
    copy_fields(copy, fields, count);
    return copy;
}

size_t row_bytes(const struct row *row)
{
    return sizeof *row + row->schema->width * row->schema->depth * sizeof(union cell) +
           fields_bytes(row->fields, row->schema->field_count);
}

struct row *row_copy_into(void *memory, const struct row *row)
{
    const struct schema *schema = row->schema;
    size_t cell_count = schema->width * schema->depth;
    struct row *copy = memory;
    union cell *cells = (union cell *)(copy + 1);
    struct field *fields = (void *)(cells + cell_count);
    if (cell_count)
        memcpy(cells, row->cells, cell_count * sizeof *cells);
    copy_fields(fields, row->fields, schema->field_count);
    *copy = (struct row){schema, fields, cells};
    return copy;
}

struct row *row_clone(const struct row *row)
{
    schema_retain(row->schema);
    return row_copy_into(mem_resize(NULL, row_bytes(row), 1), row);
}

void row_free(struct row *row)
{
    if (row)
        schema_release((struct schema *)row->schema);
    free(row);
}
