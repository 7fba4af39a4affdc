#include "series/input/new_links.h"

#include "base/mem.h"
#include "format/virtual_links.h"

struct link_filter {
    struct sink sink;
    struct sink *next;
    struct schema *schema; /* of the output */
    bool is_whole;         /* nothing is left out */
    size_t *cell_slots, *field_slots;
    union cell *cells;
    struct field *fields;
};

/* Each collector has its own place for a link's name. */
static bool is_of_virtual_link(const char *column)
{
    static const char *const marks[] = {"device=", "interface=", "interface-", "net/", "#"};
    const char *start = strchr(column, ':') ? column : NULL;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *mark = strstr(column, marks[i]);
        start = mark ? mark + strlen(marks[i]) : start;
    }
    size_t length = start ? strcspn(start, ",}:/") : 0;
    if (length == 0 || (start == column && (start[length] != ':' || start[length + 1] == ':')))
        return false;
    char *link = mem_text(start, length);
    bool is_virtual = is_virtual_link(link);
    free(link);
    return is_virtual;
}

static int take_header(struct sink *sink, const struct schema *in, struct error *err)
{
    struct link_filter *self = (struct link_filter *)sink;
    struct schema *out = schema_like(in);
    RESIZE(self->cell_slots, in->width);
    RESIZE(self->field_slots, in->field_count);
    for (const struct column *c = in->columns; c != in->columns + in->count; c++)
        if (!self->schema || schema_find(self->schema, c->name) || !is_of_virtual_link(c->name))
            (column_is_field(c) ? self->field_slots
                                : self->cell_slots)[schema_append(out, c->name, c->type, c->role)] =
                c->slot;
    self->is_whole = out->count == in->count;
    bool is_new = !self->schema || !schema_equal(out, self->schema);
    if (is_new)
        schema_assign(&self->schema, self->is_whole ? in : out);
    RESIZE(self->cells, out->width);
    RESIZE(self->fields, out->field_count);
    schema_release(out);
    return is_new ? sink_header(self->next, self->schema, err) : 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct link_filter *self = (struct link_filter *)sink;
    if (self->is_whole)
        return sink_row(self->next, &(struct row){self->schema, row->fields, row->cells}, err);
    for (size_t i = 0; i < self->schema->width; i++)
        self->cells[i] = row->cells[self->cell_slots[i]];
    for (size_t i = 0; i < self->schema->field_count; i++)
        self->fields[i] = row->fields[self->field_slots[i]];
    return sink_row(self->next, &(struct row){self->schema, self->fields, self->cells}, err);
}

static int flush(struct sink *sink, struct error *err)
{
    return sink_flush(((struct link_filter *)sink)->next, err);
}

static void release(struct sink *sink)
{
    struct link_filter *self = (struct link_filter *)sink;
    schema_release(self->schema);
    free(self->cell_slots);
    free(self->field_slots);
    free(self->cells);
    free(self->fields);
    free(self);
}

struct sink *new_link_filter_new(struct sink *next)
{
    struct link_filter *self = NEW(struct link_filter, 1);
    *self = (struct link_filter){
        .sink = {.header = take_header, .row = take_row, .flush = flush, .free = release},
        .next = next};
    return &self->sink;
}
