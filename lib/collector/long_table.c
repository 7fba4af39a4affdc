#include "collector/long_table.h"

#include "format/csv/headings.h"
#include "frame/keys.h"
#include "text/number.h"

/* In each list an earlier name wins over a later one. */
static const char *const metric_names[] = {
    "metric",  "metric_name", "__name__", "variable", "field", "measurement", "sensor",
    "counter", "parameter",   "series",   "name",     "key",   NULL};
static const char *const value_names[] = {"value", "metric_value", "val", "reading", NULL};
static const char *const numbered_devices[] = {"cpu", "core", "socket", "gpu", "device", NULL};
static const char *const remarks[] = {"unit",  "units",  "comment", "comments", "note",
                                      "notes", "remark", "remarks", NULL};

static bool is_among(const char *const *names, const char *name)
{
    return heading_index(names, name) != NOT_FOUND;
}

static const struct column *find_column(const struct schema *schema, const char *const *names,
                                        bool of_text)
{
    for (; *names; names++)
        for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++)
            if (c->role != ROLE_KEY && (c->type == TYPE_TEXT) == of_text &&
                same_heading(c->name, *names))
                return c;
    return NULL;
}

void long_form_bind(struct long_form *form, const struct schema *schema)
{
    schema_assign(&form->schema, schema);
    struct key_slots keys = key_slots_of(schema);
    form->time_slot = keys.time;
    form->node_slot = keys.node;
    form->job_slot = keys.job;
    form->metric = find_column(schema, metric_names, true);
    form->value = find_column(schema, value_names, false);
    bool is_long =
        schema->kind == KIND_TABLE && form->metric && form->value && form->time_slot != NOT_FOUND;
    for (const struct column *c = schema->columns; is_long && c != schema->columns + schema->count;
         c++)
        is_long = !column_is_metric(c) || c == form->value || is_among(numbered_devices, c->name) ||
                  is_among(remarks, c->name);
    if (!is_long)
        form->metric = form->value = NULL;
}

void long_form_free(struct long_form *form)
{
    schema_release(form->schema);
    buf_free(&form->name);
}

const char *long_form_name(struct long_form *form, const struct row *row)
{
    struct buf *name = &form->name;
    name->length = 0;
    for (const struct column *c = form->schema->columns;
         c != form->schema->columns + form->schema->count; c++) {
        if (c->role == ROLE_KEY || c == form->metric || c == form->value ||
            is_among(remarks, c->name))
            continue;
        size_t before = name->length;
        double number = column_is_metric(c) ? cell_number(row->cells[c->slot], c->type) : NAN;
        if (!isnan(number)) {
            buf_add_text(name, c->name);
            name->length += format_number(number, buf_room(name, NUMBER_TEXT_BYTES));
        } else if (column_is_field(c)) {
            buf_add_text(name, text_or(row_text(row, c->slot), ""));
        }
        buf_add_text(name, name->length > before ? ":" : "");
    }
    buf_add_text(name, text_or(row_text(row, form->metric->slot), ""));
    return buf_text(name);
}

int long_form_add(struct long_form *form, const struct row *row, struct readings *to,
                  struct error *err)
{
    double time = row_time(row, form->time_slot);
    if (isnan(time) || !row_text(row, form->metric->slot))
        return fail(err, "the row has no %s; correct it",
                    isnan(time) ? "time" : form->metric->name);
    struct field value = {NULL, cell_number(row->cells[form->value->slot], form->value->type)};
    if (reading_start(to, row_text(row, form->node_slot), row_text(row, form->job_slot), time,
                      err) < 0 ||
        reading_add(to, NULL, long_form_name(form, row), value, err) < 0)
        return -1;
    for (const struct column *c = form->schema->columns;
         c != form->schema->columns + form->schema->count; c++)
        if (c->role == ROLE_KEY && c->slot != form->time_slot && c->slot != form->node_slot &&
            c->slot != form->job_slot &&
            reading_add_key(to, c->name, row->fields[c->slot], err) < 0)
            return -1;
    return 0;
}
