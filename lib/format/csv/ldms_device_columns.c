#include "format/csv/ldms_device_columns.h"

#include "frame/keys.h"
#include "text/number.h"

static const char index_suffix[] = "_entry_idx";

/* The first of these that a schema has names the device. */
static const struct {
    const char *name, *port, *prefix;
    bool is_of_lists_only, may_be_plain;
} device_names[] = {
    {"name", .is_of_lists_only = true}, /* procstat2, procnetdev2 */
    {"gpu_id", .prefix = "gpu"},        /* dcgm_sampler */
    {"ca_name", .port = "port"},        /* ibmad_sampler */
    {.name = "ost"},                    /* lustre_ost */
    {.name = "mdt"},                    /* lustre_mdt */
    {.name = "mdc"},                    /* lustre_mdc */
    {.name = "fs_name"},                /* lustre_client */
    /* The usual names in a decomposition. An instance is the name of a set. */
    {"name", .may_be_plain = true},
    {"device", .may_be_plain = true},
    {"instance", .may_be_plain = true},
};

static bool is_index(const struct column *column)
{
    const char *suffix = strstr(column->name, index_suffix);
    return suffix && !suffix[sizeof index_suffix - 1];
}

/* Returns the length of LIST_ or LIST. if the column is that and the member, or 0. store_csv joins
 * them with an underscore, and adds an index. The decomposition as_is joins them with a point. */
static size_t list_prefix(const struct schema *schema, const char *column, const char *member)
{
    size_t length = strlen(column), tail = strlen(member);
    if (length < tail + 2 || strcmp(column + length - tail, member) != 0)
        return 0;
    size_t stem = length - tail - 1;
    char *index = mem_format("%.*s%s", (int)stem, column, index_suffix);
    bool is_member = column[stem] == '.' || (column[stem] == '_' && schema_find(schema, index));
    free(index);
    return is_member ? stem + 1 : 0;
}

static void find_name(struct device_columns *columns, const struct schema *schema)
{
    for (size_t i = 0; i < COUNT_OF(device_names) && !columns->name; i++) {
        for (size_t j = 0; j < schema->count && !columns->name; j++) {
            const struct column *c = &schema->columns[j];
            size_t prefix = list_prefix(schema, c->name, device_names[i].name);
            if (c->role == ROLE_KEY || (!prefix && (device_names[i].is_of_lists_only ||
                                                    strcmp(c->name, device_names[i].name) != 0)))
                continue;
            if (device_names[i].may_be_plain && c->type != TYPE_TEXT)
                continue;
            char *port =
                mem_format("%.*s%s", (int)prefix, c->name, text_or(device_names[i].port, ""));
            *columns = (struct device_columns){
                .name = c,
                .port = device_names[i].port ? schema_find(schema, port) : NULL,
                .name_prefix = text_or(device_names[i].prefix, ""),
                .may_be_plain = device_names[i].may_be_plain,
                .prefix_length = prefix};
            free(port);
        }
    }
}

const struct column *list_index_of(const struct schema *schema, size_t *list_name_length)
{
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        if (is_index(c) && !column_is_field(c)) {
            *list_name_length = strlen(c->name) - strlen(index_suffix);
            return c;
        }
    }
    return NULL;
}

struct device_columns device_columns_of(const struct schema *schema, bool takes_all)
{
    struct device_columns columns = {0};
    bool is_numbered = list_index_of(schema, &(size_t){0}) != NULL;
    if (schema->kind == KIND_TABLE && key_slots_of(schema).time != NOT_FOUND &&
        (is_numbered || (takes_all && schema_find(schema, "Time_usec"))))
        find_name(&columns, schema);
    if (!columns.name || (is_numbered && columns.may_be_plain))
        return (struct device_columns){0};
    columns.schema = schema_retain(schema);
    columns.shared = NEW(const struct column *, schema->width);
    columns.members = NEW(const struct column *, schema->width);
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        if (column_is_field(c) || c == columns.name || c == columns.port || is_index(c))
            continue;
        if (column_is_metric(c) && strncmp(c->name, columns.name->name, columns.prefix_length) == 0)
            columns.members[columns.member_count++] = c;
        else
            columns.shared[columns.shared_count++] = c;
    }
    return columns;
}

void device_columns_free(struct device_columns *columns)
{
    schema_release(columns->schema);
    free(columns->shared);
    free(columns->members);
}

static void add_value(struct buf *to, const struct row *row, const struct column *column)
{
    if (column_is_field(column))
        buf_add_text(to, text_or(row_text(row, column->slot), ""));
    else
        to->length += format_number(cell_number(row->cells[column->slot], column->type),
                                    buf_room(to, NUMBER_TEXT_BYTES));
}

const char *device_columns_name(const struct device_columns *columns, const struct row *row,
                                struct buf *name)
{
    name->length = 0;
    buf_add_text(name, columns->name_prefix);
    add_value(name, row, columns->name);
    if (columns->port) {
        buf_add_char(name, '.');
        add_value(name, row, columns->port);
    }
    /* A set is named PRODUCER/NAME, and the nodes' columns should agree. */
    const char *slash = strchr(buf_text(name), '/');
    return slash && strcmp(columns->name->name, "instance") == 0 ? slash + 1 : name->data;
}
