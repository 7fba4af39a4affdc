#include "format/csv/ldms_devices.h"

#include "base/limits.h"
#include "format/churn.h"
#include "format/csv/ldms_device_columns.h"
#include "frame/keys.h"

/* A sampler stamps each of its sets as it reads it, so their times differ a little. */
static const double set_spread_seconds = 0.5;

/* The latest sample of one node. Samples are numbered from 2, so that 0 in `seen_in` is neither
 * this one nor the one before. */
struct node_sample {
    struct field *fields;
    union cell *cells; /* the shared cells, then each device's */
    uint64_t *seen_in; /* for each device, the latest sample that had it */
    size_t device_count;
    uint64_t number;
    size_t seen, awaited; /* devices of this sample, and those of the one before that it lacks */
    bool unsent;
    size_t first_device;
    struct row *lone_line; /* the sample as it came, while no node has a second device */
};

struct ldms_devices {
    struct line_source lines;
    bool folds_all, is_folding;
    struct row line; /* read, and not yet taken */
    enum read_status line_status;
    bool has_line;

    struct device_columns columns; /* of the lines; their schema is NULL if they name no device */
    struct key_slots keys;
    struct names devices, nodes;
    uint64_t *last_seen; /* by device */
    struct churn churn;
    struct node_sample *samples; /* by node */
    size_t sample_capacity, latest_node, flushed;
    struct buf name;

    struct schema *folded; /* of the rows that are sent; NULL if it must be rebuilt */
    struct field *fields;
    struct node_sample *ready; /* the next to be sent */
};

struct ldms_devices *ldms_devices_new(struct line_source lines, bool folds_all)
{
    struct ldms_devices *folder = NEW(struct ldms_devices, 1);
    *folder = (struct ldms_devices){.lines = lines, .folds_all = folds_all};
    return folder;
}

bool ldms_devices_passes(const struct ldms_devices *folder)
{
    return !folder->columns.schema;
}

static void forget_samples(struct ldms_devices *folder)
{
    for (size_t i = 0; i < folder->nodes.count; i++) {
        free(folder->samples[i].fields);
        free(folder->samples[i].cells);
        free(folder->samples[i].seen_in);
        row_free(folder->samples[i].lone_line);
    }
    names_free(&folder->nodes);
    names_free(&folder->devices);
    folder->latest_node = folder->flushed = 0;
}

void ldms_devices_free(struct ldms_devices *folder)
{
    if (!folder)
        return;
    forget_samples(folder);
    device_columns_free(&folder->columns);
    schema_release(folder->folded);
    free(folder->samples);
    free(folder->last_seen);
    free(folder->fields);
    buf_free(&folder->name);
    free(folder);
}

static size_t width_for(const struct ldms_devices *folder, size_t devices)
{
    return folder->columns.shared_count + devices * folder->columns.member_count;
}

/* Returns the column of a line that a cell of a folded row comes from. */
static const struct column *origin_of(const struct device_columns *columns, size_t cell)
{
    return cell < columns->shared_count
               ? columns->shared[cell]
               : columns->members[(cell - columns->shared_count) % columns->member_count];
}

static void make_room(struct ldms_devices *folder, struct node_sample *sample)
{
    size_t devices = folder->devices.count;
    if (sample->device_count == devices)
        return;
    size_t filled = sample->cells ? width_for(folder, sample->device_count) : 0;
    RESIZE(sample->cells, width_for(folder, devices));
    RESIZE(sample->seen_in, devices);
    for (size_t i = filled; i < width_for(folder, devices); i++)
        sample->cells[i].count = MISSING_COUNT;
    while (sample->device_count < devices)
        sample->seen_in[sample->device_count++] = 0;
}

static int build_folded(struct ldms_devices *folder, struct error *err)
{
    const struct device_columns *columns = &folder->columns;
    const struct schema *lines = columns->schema;
    struct schema *folded = folder->folded = schema_with_keys_of(lines, lines->kind);
    RESIZE(folder->fields, folded->field_count);
    for (size_t i = 0; i < columns->shared_count; i++)
        schema_append(folded, columns->shared[i]->name, columns->shared[i]->type, ROLE_VALUE);
    int status = 0;
    for (size_t device = 0; device < folder->devices.count; device++) {
        for (size_t i = 0; i < columns->member_count && status == 0; i++) {
            char *name = mem_format("%s:%s", folder->devices.items[device],
                                    columns->members[i]->name + columns->prefix_length);
            status = schema_add(folded, name, columns->members[i]->type, ROLE_VALUE, err);
            free(name);
        }
    }
    return status;
}

static void drop_folded(struct ldms_devices *folder)
{
    schema_release(folder->folded);
    folder->folded = NULL;
}

static enum read_status send_lone_line(struct ldms_devices *folder, struct row *row)
{
    *row = *folder->ready->lone_line;
    if (folder->folded != row->schema) {
        schema_assign(&folder->folded, row->schema);
        return READ_HEADER;
    }
    folder->ready->unsent = false;
    folder->ready = NULL;
    return READ_OK;
}

static enum read_status send_ready(struct ldms_devices *folder, struct row *row, struct error *err)
{
    if (!folder->is_folding)
        return send_lone_line(folder, row);
    if (!folder->folded) {
        if (build_folded(folder, err) < 0)
            return READ_FAILED;
        row->schema = folder->folded;
        return READ_HEADER;
    }
    struct node_sample *sample = folder->ready;
    make_room(folder, sample);
    row_copy_keys(&(struct row){folder->columns.schema, sample->fields, NULL}, folder->fields);
    *row = (struct row){folder->folded, folder->fields, sample->cells};
    sample->unsent = false;
    folder->ready = NULL;
    return READ_OK;
}

static bool is_of_sample(const struct ldms_devices *folder, const struct node_sample *sample,
                         size_t device)
{
    if (!sample->fields ||
        (device < sample->device_count && sample->seen_in[device] == sample->number))
        return false;
    double apart =
        fabs(row_time(&folder->line, folder->keys.time) - sample->fields[folder->keys.time].number);
    return apart <= (folder->columns.prefix_length ? 0 : set_spread_seconds);
}

static void start_sample(struct ldms_devices *folder, struct node_sample *sample)
{
    free(sample->fields);
    sample->fields = fields_clone(folder->line.fields, folder->columns.schema->field_count);
    for (size_t i = 0; i < width_for(folder, sample->device_count); i++)
        sample->cells[i].count = MISSING_COUNT;
    for (size_t i = 0; i < folder->columns.shared_count; i++)
        sample->cells[i] = folder->line.cells[folder->columns.shared[i]->slot];
    sample->number++;
    sample->awaited = sample->seen;
    sample->seen = 0;
    sample->unsent = true;
}

static struct node_sample *sample_of_line(struct ldms_devices *folder)
{
    size_t known = folder->nodes.count;
    size_t node =
        names_add(&folder->nodes, text_or(row_text(&folder->line, folder->keys.node), ""));
    RESERVE(folder->samples, folder->sample_capacity, node + 1);
    if (node == known)
        folder->samples[node] = (struct node_sample){.number = 1};
    return &folder->samples[node];
}

static void keep_devices(struct ldms_devices *folder, struct node_sample *sample, const bool *keeps)
{
    size_t kept = 0;
    for (size_t i = 0; i < sample->device_count; i++) {
        if (!keeps[i])
            continue;
        memmove(sample->cells + width_for(folder, kept), sample->cells + width_for(folder, i),
                folder->columns.member_count * sizeof *sample->cells);
        sample->seen_in[kept++] = sample->seen_in[i];
    }
    sample->device_count = kept;
}

/* A device stays while any node's latest sample has it. */
static void drop_dead_devices(struct ldms_devices *folder)
{
    size_t count = folder->devices.count, dead = 0, members = folder->columns.member_count;
    for (size_t i = 0; i < count; i++)
        dead += churn_is_dead(&folder->churn, folder->last_seen[i]);
    if (!churn_is_due(dead * members, count * members))
        return;
    bool *keeps = NEW(bool, count);
    for (const struct node_sample *s = folder->samples; s < folder->samples + folder->nodes.count;
         s++)
        for (size_t i = 0; i < s->device_count; i++)
            keeps[i] |= s->seen_in[i] == s->number;
    struct names kept = {0};
    for (size_t i = 0; i < count; i++) {
        if ((keeps[i] |= !churn_is_dead(&folder->churn, folder->last_seen[i])))
            folder->last_seen[names_add(&kept, folder->devices.items[i])] = folder->last_seen[i];
        else
            churn_drop(&folder->churn, folder->devices.items[i]);
    }
    for (size_t node = 0; node < folder->nodes.count; node++)
        keep_devices(folder, &folder->samples[node], keeps);
    names_free(&folder->devices);
    folder->devices = kept;
    free(keeps);
}

/* Takes the line into its node's sample, unless an earlier sample must be sent first. A sample is
 * whole once it has every device of the one before. */
static int take_line(struct ldms_devices *folder, struct error *err)
{
    const struct device_columns *columns = &folder->columns;
    const char *name = device_columns_name(columns, &folder->line, &folder->name);
    struct node_sample *sample = sample_of_line(folder),
                       *latest = &folder->samples[folder->latest_node];
    if (folder->nodes.count > MAX_SERIES)
        return fail(err, "more than %d series, which is the limit; use fewer", MAX_SERIES);
    size_t device = names_find(&folder->devices, name);
    bool is_next = !is_of_sample(folder, sample, device);
    /* The lines of a list come together, so another node's line ends it. */
    if (columns->prefix_length && latest != sample && latest->unsent)
        folder->ready = latest;
    else if (is_next && sample->unsent)
        folder->ready = sample;
    if (folder->ready)
        return 0;
    if (device == NOT_FOUND) {
        if (width_for(folder, folder->devices.count + 1) > MAX_COLUMNS)
            return fail(err, "more than %d columns, which is the limit; use fewer", MAX_COLUMNS);
        drop_dead_devices(folder);
        device = names_add(&folder->devices, name);
        RESIZE(folder->last_seen, device + 1);
        churn_add(&folder->churn, name);
        drop_folded(folder);
    }
    if (!sample->fields)
        sample->first_device = device;
    if (!folder->is_folding && device != sample->first_device) {
        folder->is_folding = true;
        drop_folded(folder);
    }
    if (!folder->is_folding) {
        row_free(sample->lone_line);
        sample->lone_line = row_clone(&folder->line);
    }
    make_room(folder, sample);
    if (is_next)
        start_sample(folder, sample);
    double *time = &sample->fields[folder->keys.time].number;
    *time = fmin(*time, row_time(&folder->line, folder->keys.time));
    union cell *to = sample->cells + width_for(folder, device);
    for (size_t i = 0; i < columns->member_count; i++)
        to[i] = folder->line.cells[columns->members[i]->slot];
    if (sample->seen_in[device] == sample->number - 1 && --sample->awaited == 0)
        folder->ready = sample;
    sample->seen_in[device] = sample->number;
    folder->churn.now = max_size(folder->churn.now, sample->number);
    folder->last_seen[device] = folder->churn.now;
    sample->seen++;
    folder->latest_node = (size_t)(sample - folder->samples);
    folder->has_line = false;
    return 0;
}

static bool only_number_types_differ(const struct schema *a, const struct schema *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->columns[i].name, b->columns[i].name) != 0 ||
            a->columns[i].role != b->columns[i].role ||
            column_is_field(&a->columns[i]) != column_is_field(&b->columns[i]))
            return false;
    return a->count == b->count;
}

/* Converts the cells that are held to the types of new columns, so that no sample is split. */
static void convert_cells(struct ldms_devices *folder, const struct device_columns *columns)
{
    for (size_t node = 0; node < folder->nodes.count; node++) {
        struct node_sample *sample = &folder->samples[node];
        for (size_t i = 0; i < width_for(folder, sample->device_count); i++) {
            enum column_type from = origin_of(&folder->columns, i)->type,
                             to = origin_of(columns, i)->type;
            double value = cell_number(sample->cells[i], from);
            if (from != to && to == TYPE_COUNTER)
                sample->cells[i].count =
                    value >= 0 && value < 0x1p64 ? (uint64_t)value : MISSING_COUNT;
            else if (from != to)
                sample->cells[i].real = value;
        }
    }
}

/* Takes a header or the end, unless a sample must be sent first. */
static void take_boundary(struct ldms_devices *folder)
{
    const struct schema *before = folder->columns.schema;
    bool goes_on = folder->line_status == READ_HEADER && before &&
                   only_number_types_differ(before, folder->line.schema);
    for (; !goes_on && folder->flushed < folder->nodes.count; folder->flushed++) {
        if (folder->samples[folder->flushed].unsent) {
            folder->ready = &folder->samples[folder->flushed];
            return;
        }
    }
    folder->has_line = false;
    if (folder->line_status == READ_END)
        return;
    struct device_columns columns = device_columns_of(folder->line.schema, folder->folds_all);
    if (!goes_on)
        folder->is_folding = !columns.may_be_plain;
    if (goes_on)
        convert_cells(folder, &columns);
    else
        forget_samples(folder);
    device_columns_free(&folder->columns);
    folder->columns = columns;
    folder->keys = key_slots_of(folder->line.schema);
    drop_folded(folder);
}

static enum read_status locate(const struct ldms_devices *folder, struct error *err)
{
    folder->lines.locate(folder->lines.context, err);
    return READ_FAILED;
}

enum read_status ldms_devices_next(struct ldms_devices *folder, bool wait, struct row *row,
                                   struct error *err)
{
    while (!folder->ready) {
        if (!folder->has_line)
            folder->line_status =
                folder->lines.next(folder->lines.context, wait, &folder->line, err);
        enum read_status status = folder->line_status;
        if (status == READ_FAILED || status == READ_WOULD_BLOCK)
            return status;
        folder->has_line = true;
        if (status != READ_OK)
            take_boundary(folder);
        else if (folder->columns.schema && take_line(folder, err) < 0)
            return locate(folder, err);
        if (!folder->ready && (!folder->columns.schema || status == READ_END)) {
            folder->has_line = false;
            *row = folder->line;
            return status;
        }
    }
    enum read_status status = send_ready(folder, row, err);
    return status == READ_FAILED ? locate(folder, err) : status;
}
