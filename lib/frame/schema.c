#include "frame/schema.h"

#include "base/limits.h"
#include "base/mem.h"
#include "frame/keys.h"

const char *const kind_names[] = {"table",       "samples", "windows", "features",
                                  "predictions", "model",   NULL};
const char *const type_names[] = {"double", "counter", "text", NULL};
const char *const role_names[] = {"key", "value", "difference", NULL};

bool is_bookkeeping_name(const char *name)
{
    return strcasecmp(name, "Time_usec") == 0 || strcasecmp(name, "component_id") == 0 ||
           strcasecmp(name, "app_id") == 0;
}

bool column_is_metric(const struct column *column)
{
    return !column_is_field(column) && !is_bookkeeping_name(column->name);
}

struct schema *schema_new(enum kind kind)
{
    struct schema *schema = NEW(struct schema, 1);
    static atomic_uint_fast64_t latest_id;
    *schema = (struct schema){.references = 1, .id = ++latest_id, .kind = kind, .depth = 1};
    RESERVE(schema->columns, schema->capacity,
            1); /* so that it is never NULL in pointer arithmetic */
    return schema;
}

struct schema *schema_like(const struct schema *model)
{
    struct schema *schema = schema_new(model->kind);
    schema->part = mem_strdup(model->part);
    schema->depth = model->depth;
    recipe_merge(&schema->recipe, &model->recipe);
    return schema;
}

struct schema *schema_copy(const struct schema *schema)
{
    struct schema *copy = schema_like(schema);
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++)
        schema_append(copy, c->name, c->type, c->role);
    return copy;
}

struct schema *schema_with_keys_of(const struct schema *model, enum kind kind)
{
    struct schema *schema = schema_new(kind);
    recipe_merge(&schema->recipe, &model->recipe);
    for (size_t i = 0; i < model->count; i++)
        if (model->columns[i].role == ROLE_KEY)
            schema_append(schema, model->columns[i].name, model->columns[i].type, ROLE_KEY);
    return schema;
}

struct schema *schema_retain(const struct schema *schema)
{
    struct schema *shared = (struct schema *)schema;
    shared->references++;
    return shared;
}

void schema_release(struct schema *schema)
{
    if (!schema || --schema->references > 0)
        return;
    free(schema->part);
    free(schema->columns);
    recipe_free(&schema->recipe);
    names_free(&schema->names);
    free(schema);
}

void schema_assign(struct schema **holder, const struct schema *schema)
{
    struct schema *old = *holder;
    *holder = schema_retain(schema);
    schema_release(old);
}

size_t schema_append(struct schema *schema, const char *name, enum column_type type,
                     enum column_role role)
{
    size_t number = names_add(&schema->names, name);
    struct column column = {.name = schema->names.items[number], .type = type, .role = role};
    column.slot = column_is_field(&column) ? schema->field_count++ : schema->width++;
    RESERVE(schema->columns, schema->capacity, schema->count + 1);
    schema->columns[schema->count++] = column;
    return column.slot;
}

int schema_add(struct schema *schema, const char *name, enum column_type type,
               enum column_role role, struct error *err)
{
    if (schema->count >= MAX_COLUMNS)
        return fail(err, "more than %d columns, which is the limit; use fewer", MAX_COLUMNS);
    if (schema_find(schema, name))
        return fail(err, "two columns are named '%s'; rename one", name);
    schema_append(schema, name, type, role);
    return 0;
}

int schema_need_key(struct schema *schema, const char *name, size_t *slot, struct error *err)
{
    const struct column *column = schema_find(schema, name);
    if (column && column->role != ROLE_KEY)
        return fail(err, "'%s' is a column of values and cannot also be a key; rename one", name);
    if (!column && schema_add(schema, name, key_type(name), ROLE_KEY, err) < 0)
        return -1;
    *slot = schema_field(schema, name);
    return 0;
}

const struct column *schema_find(const struct schema *schema, const char *name)
{
    size_t number = names_find(&schema->names, name);
    return number == NOT_FOUND ? NULL : &schema->columns[number];
}

size_t schema_field(const struct schema *schema, const char *name)
{
    const struct column *column = schema_find(schema, name);
    return column && column_is_field(column) ? column->slot : NOT_FOUND;
}

size_t schema_cell(const struct schema *schema, const char *name)
{
    const struct column *column = schema_find(schema, name);
    return column && !column_is_field(column) ? column->slot : NOT_FOUND;
}

bool schema_equal(const struct schema *a, const struct schema *b)
{
    if (a->kind != b->kind || a->count != b->count || a->depth != b->depth ||
        !same_text(a->part, b->part) || !recipe_equal(&a->recipe, &b->recipe))
        return false;
    for (size_t i = 0; i < a->count; i++) {
        const struct column *x = &a->columns[i], *y = &b->columns[i];
        if (x->type != y->type || x->role != y->role || strcmp(x->name, y->name) != 0)
            return false;
    }
    return true;
}

int schema_expect(const struct schema *schema, enum kind kind, struct error *err)
{
    static const char *const advice[] = {
        [KIND_SAMPLES] = "give it telemetry, as CSV or from tsjoin",
        [KIND_WINDOWS] = "tswin makes them",
        [KIND_FEATURES] = "tsfeat makes them",
        [KIND_PREDICTIONS] = "rfpredict makes them",
        [KIND_MODEL] = "rftrain makes one",
    };
    bool has_own_shape = kind == KIND_WINDOWS || kind == KIND_MODEL;
    if (schema->kind == kind || (schema->kind == KIND_TABLE && !has_own_shape))
        return 0;
    bool found_one = schema->kind == KIND_TABLE || schema->kind == KIND_MODEL;
    return fail(err, "expected %s%s but found %s%s; %s", kind == KIND_MODEL ? "a " : "",
                kind_names[kind], found_one ? "a " : "", kind_names[schema->kind], advice[kind]);
}
