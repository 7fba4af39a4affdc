#include "series/input/union_rows.h"

#include "base/mem.h"
#include "frame/declared_types.h"

static bool fits(const struct column *column, const struct column *own)
{
    return own && (own->type == column->type || own->type == TYPE_DOUBLE);
}

/* Columns are only added, so the other members' numbers hold. */
static int grow(struct row_union *all, const struct schema *schema, struct error *err)
{
    struct schema *grown = all->schema ? schema_copy(all->schema) : schema_like(schema);
    schema_release(all->schema);
    all->schema = grown;
    declared_types_merge(&grown->recipe, &schema->recipe);
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        size_t number = names_find(&grown->names, c->name);
        if (number == NOT_FOUND && schema_add(grown, c->name, c->type, c->role, err) < 0)
            return -1;
        if (number != NOT_FOUND && grown->columns[number].type == TYPE_COUNTER &&
            c->type == TYPE_DOUBLE)
            grown->columns[number].type = TYPE_DOUBLE;
    }
    RESIZE(all->fields, grown->field_count);
    RESIZE(all->cells, grown->width);
    return 0;
}

int row_union_bind(struct row_union *all, struct union_member *member, const struct schema *schema,
                   struct error *err)
{
    bool is_held = all->schema != NULL;
    for (size_t i = 0; i < schema->count && is_held; i++)
        is_held = fits(&schema->columns[i], schema_find(all->schema, schema->columns[i].name));
    if (schema_expect(schema, KIND_SAMPLES, err) < 0 || (!is_held && grow(all, schema, err) < 0))
        return -1;
    schema_assign(&member->schema, schema);
    RESIZE(member->columns, schema->count);
    for (size_t i = 0; i < schema->count; i++) {
        const struct column *column = &schema->columns[i];
        member->columns[i] = names_find(&all->schema->names, column->name);
        if (column_is_field(column) != column_is_field(&all->schema->columns[member->columns[i]]))
            return fail(err,
                        "column '%s' holds text in one file and numbers in another; correct it",
                        column->name);
    }
    return 0;
}

struct row row_union_widen(struct row_union *all, const struct union_member *member,
                           const struct row *row)
{
    for (size_t i = 0; i < all->schema->field_count; i++)
        all->fields[i] = MISSING_FIELD;
    for (size_t i = 0; i < all->schema->width; i++)
        all->cells[i].count = MISSING_COUNT;
    for (size_t i = 0; i < row->schema->count; i++) {
        const struct column *from = &row->schema->columns[i],
                            *to = &all->schema->columns[member->columns[i]];
        if (column_is_field(from))
            all->fields[to->slot] = row->fields[from->slot];
        else if (from->type == to->type)
            all->cells[to->slot] = row->cells[from->slot];
        else
            all->cells[to->slot].real = row_number(row, from);
    }
    return (struct row){all->schema, all->fields, all->cells};
}

void union_member_free(struct union_member *member)
{
    schema_release(member->schema);
    free(member->columns);
}

void row_union_free(struct row_union *all)
{
    schema_release(all->schema);
    free(all->fields);
    free(all->cells);
}
