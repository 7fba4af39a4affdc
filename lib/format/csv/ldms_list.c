#include "format/csv/ldms_list.h"

#include "base/limits.h"
#include "base/mem.h"
#include "format/csv/ldms_device_columns.h"
#include "frame/keys.h"

struct ldms_list {
    struct schema *lines, *folded;
    struct key_slots keys;
    const struct column *index;
    struct names node_names;
    size_t *node_lines;                  /* of each one's latest sample */
    size_t node_capacity, node, awaited; /* the sample's node, and the lines of its last one */
    bool *is_member;                     /* by cell of a line */
    size_t member_count, entries;        /* entries is the most that a sample has had */
    size_t folded_entries;
    struct field *fields; /* of the sample being gathered */
    union cell *cells;    /* the shared cells, then each entry's members */
    bool untaken;
};

static size_t shared_count(const struct ldms_list *folder)
{
    return folder->lines->width - folder->member_count - 1;
}

struct ldms_list *ldms_list_new(const struct schema *schema)
{
    size_t stem = 0;
    const struct column *index = list_index_of(schema, &stem);
    struct key_slots keys = key_slots_of(schema);
    if (!index || schema->kind != KIND_TABLE || keys.time == NOT_FOUND)
        return NULL;
    struct ldms_list *folder = NEW(struct ldms_list, 1);
    folder->lines = schema_retain(schema);
    folder->keys = keys;
    folder->index = index;
    folder->is_member = NEW(bool, schema->width);
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        if (c != index && !column_is_field(c) && strncmp(c->name, index->name, stem) == 0 &&
            (c->name[stem] == '_' || c->name[stem] == '.')) {
            folder->is_member[c->slot] = true;
            folder->member_count++;
        }
    }
    return folder;
}

void ldms_list_free(struct ldms_list *folder)
{
    if (!folder)
        return;
    schema_release(folder->lines);
    schema_release(folder->folded);
    names_free(&folder->node_names);
    free(folder->node_lines);
    free(folder->is_member);
    free(folder->fields);
    free(folder->cells);
    free(folder);
}

bool ldms_list_is_next(const struct ldms_list *folder, const struct row *row)
{
    size_t time = folder->keys.time, node = folder->keys.node;
    struct row gathered = {folder->lines, folder->fields, NULL};
    return !folder->fields || row_time(row, time) != row_time(&gathered, time) ||
           !same_text(row_text(row, node), row_text(&gathered, node));
}

bool ldms_list_looks_whole(const struct ldms_list *folder)
{
    return folder->untaken && folder->node_lines[folder->node] == folder->awaited;
}

static int start_sample(struct ldms_list *folder, const struct row *row, struct error *err)
{
    size_t known = folder->node_names.count;
    const char *node = text_or(row_text(row, folder->keys.node), "");
    if (known == MAX_SERIES && names_find(&folder->node_names, node) == NOT_FOUND)
        return fail(err, "more than %d series, which is the limit; use fewer", MAX_SERIES);
    folder->node = names_add(&folder->node_names, node);
    RESERVE(folder->node_lines, folder->node_capacity, folder->node + 1);
    if (folder->node == known)
        folder->node_lines[known] = 0;
    folder->awaited = folder->node_lines[folder->node];
    folder->node_lines[folder->node] = 0;
    free(folder->fields);
    folder->fields = fields_clone(row->fields, folder->lines->field_count);
    return 0;
}

int ldms_list_add(struct ldms_list *folder, const struct row *row, struct error *err)
{
    size_t shared = shared_count(folder), members = folder->member_count;
    double number = cell_number(row->cells[folder->index->slot], folder->index->type);
    if (!(number >= 0 && (number + 1) * (double)(members + 1) <= MAX_COLUMNS))
        return fail(err, "'%s' is %g, which is no entry's number; correct it", folder->index->name,
                    number);
    size_t kept = shared + folder->entries * members;
    if (ldms_list_is_next(folder, row)) {
        if (start_sample(folder, row, err) < 0)
            return -1;
        kept = 0;
    }
    size_t entry = (size_t)number;
    folder->node_lines[folder->node]++;
    folder->entries = max_size(folder->entries, entry + 1);
    RESIZE(folder->cells, shared + folder->entries * members);
    for (size_t i = kept; i < shared + folder->entries * members; i++)
        folder->cells[i].count = MISSING_COUNT;
    union cell *to_shared = folder->cells, *to_member = folder->cells + shared + entry * members;
    for (size_t i = 0; i < folder->lines->width; i++)
        if (i != folder->index->slot)
            *(folder->is_member[i] ? to_member++ : to_shared++) = row->cells[i];
    folder->untaken = true;
    return 0;
}

static int build_folded(struct ldms_list *folder, struct error *err)
{
    const struct schema *lines = folder->lines;
    const struct column *end = lines->columns + lines->count;
    schema_release(folder->folded);
    folder->folded = schema_like(lines);
    folder->folded_entries = folder->entries;
    for (const struct column *c = lines->columns; c != end; c++)
        if (column_is_field(c) || (c != folder->index && !folder->is_member[c->slot]))
            schema_append(folder->folded, c->name, c->type, c->role);
    int status = 0;
    for (size_t entry = 0; entry < folder->entries; entry++) {
        for (const struct column *c = lines->columns; c != end && status == 0; c++) {
            if (column_is_field(c) || !folder->is_member[c->slot])
                continue;
            char *name = mem_format("%s%zu", c->name, entry);
            status = schema_add(folder->folded, name, c->type, c->role, err);
            free(name);
        }
    }
    return status;
}

int ldms_list_take(struct ldms_list *folder, struct row *row, struct error *err)
{
    if (!folder->untaken)
        return 0;
    if (folder->folded_entries != folder->entries && build_folded(folder, err) < 0)
        return -1;
    folder->untaken = false;
    *row = (struct row){folder->folded, folder->fields, folder->cells};
    return 1;
}
