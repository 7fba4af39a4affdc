#include "format/csv/layout.h"

#include <ctype.h>
#include <stdio.h>

#include "frame/keys.h"
#include "frame/prediction.h"
#include "text/escape.h"
#include "text/number.h"

static const char *const ldms_id_headings[] = {"Time_usec", "component_id", "app_id", NULL};

bool csv_is_header(const struct csv_layout *layout, const struct csv_record *record)
{
    if (csv_has_values(record))
        return false;
    size_t known = 0;
    for (size_t i = 0; i < record->count; i++) {
        const char *name = csv_field(record, i);
        if (csv_names_time(name))
            return true;
        known += *name && names_find(&layout->headings, name) != NOT_FOUND;
    }
    return known * 2 > csv_filled_fields(record);
}

static void make_key(struct csv_column *column, const char *name)
{
    char *copy = mem_strdup(name);
    column->in_milliseconds = same_heading(column->name, "Time_msec");
    column->is_job = strcmp(name, "job") == 0;
    column->use = is_time_key(name) ? USE_TIME : USE_KEY;
    free(column->name);
    column->name = copy;
}

static struct csv_column *find_column(struct csv_layout *layout, const char *name, bool any_case)
{
    for (size_t i = 0; i < layout->count; i++)
        if (any_case ? same_heading(layout->columns[i].name, name)
                     : strcmp(layout->columns[i].name, name) == 0)
            return &layout->columns[i];
    return NULL;
}

static int choose_key(struct csv_layout *layout, const char *const *usual, const char *given,
                      struct error *err)
{
    struct csv_column *chosen = given ? find_column(layout, given, false) : NULL;
    if (given && !chosen)
        return fail(err, "no column '%s', which --%s names; check the header", given, usual[0]);
    /* The list is never empty, which the analyser must be shown. */
    for (size_t i = 0; i == 0 || usual[i]; i++) {
        struct csv_column *column = find_column(layout, usual[i], false);
        column = column ? column : find_column(layout, usual[i], true);
        if (!column || column == chosen || (column->use == USE_KEY && i > 0))
            continue;
        if (!chosen) {
            chosen = column;
            continue;
        }
        /* A second column for the same key is kept as a key, so that it is not taken for a
         * metric. */
        char *name = i == 0 ? mem_format("other_%s", usual[0]) : mem_strdup(column->name);
        make_key(column, name);
        free(name);
    }
    if (!chosen && usual == node_headings)
        chosen = find_column(layout, "component_id", false);
    if (chosen)
        make_key(chosen, usual[0]);
    return 0;
}

static bool strip_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name), tail = strlen(suffix);
    if (length <= tail || strcmp(name + length - tail, suffix) != 0)
        return false;
    name[length - tail] = '\0';
    return true;
}

static struct csv_column column_headed(const char *heading, bool ldms)
{
    heading = without_formula_guard(heading);
    heading +=
        heading[0] == '#' && csv_names_key(heading + 1); /* a spreadsheet quotes the hash too */
    for (const char *const *name = ldms_id_headings; *name; name++)
        heading = same_heading(*name, heading) ? *name : heading;
    bool marked = strncmp(heading, "key:", 4) == 0;
    struct csv_column column = {.name = mem_strdup(heading + (marked ? 4 : 0)),
                                .use = USE_UNDECIDED};
    size_t key = heading_index(other_key_headings, column.name);
    if (!*column.name || (ldms && strip_suffix(column.name, ".userdata"))) {
        column.name[0] = '\0';
        column.use = USE_IGNORED;
    } else if (marked || key != NOT_FOUND) {
        make_key(&column, marked ? column.name : other_key_headings[key]);
    } else if (strcmp(column.name, COLUMN_PREDICTED) == 0) {
        column.use = USE_TEXT; /* a class may be named 0 */
    } else if (ldms) {
        strip_suffix(column.name, ".value");
    }
    return column;
}

static void lower(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text[i] = (char)tolower((unsigned char)text[i]);
}

/* Restores the letter case of a table of predictions whose headings were capitalised. If they are
 * all capitals, the class names are lowered too. */
static void restore_predictions(struct csv_layout *layout)
{
    struct csv_column *predicted = find_column(layout, COLUMN_PREDICTED, true);
    if (!predicted || find_column(layout, COLUMN_PREDICTED, false) ||
        strlen(predicted->name) != strlen(COLUMN_PREDICTED))
        return;
    bool all_capitals = !strpbrk(predicted->name, COLUMN_PREDICTED); /* no lower-case letter */
    predicted->use = USE_TEXT;
    for (struct csv_column *c = layout->columns; c != layout->columns + layout->count; c++) {
        bool is_probability =
            isupper((unsigned char)c->name[0]) &&
            probability_class(&(struct column){.name = c->name, .role = ROLE_VALUE}, &(size_t){0});
        if (is_probability || c == predicted || same_heading(c->name, COLUMN_CONFIDENCE) ||
            same_heading(c->name, "score"))
            lower(c->name, is_probability && !all_capitals ? 1 : strlen(c->name));
    }
}

/* Recognises other headings for `start` and `end`. As plain keys, they would let each row of labels
 * cover all time. */
static void find_span(struct csv_layout *layout)
{
    static const char *const names[][7] = {
        {"start", "start time", "started", "begin", "from", NULL},
        {"end", "end time", "ended", "stop", "to", "until", NULL}};
    if (find_column(layout, "job", false) || find_column(layout, "time", false))
        return;
    for (size_t side = 0; side < COUNT_OF(names); side++) {
        struct csv_column *column = NULL;
        for (const char *const *name = names[side]; *name && !column; name++)
            column = find_column(layout, *name, true);
        if (column && column->use == USE_UNDECIDED)
            make_key(column, names[side][0]);
    }
}

/* Windows' perfmon heads its times "(PDH-CSV 4.0) (ZONE)(MINUTES WEST OF UTC)". */
static void take_perfmon_heading(struct csv_layout *layout, struct csv_column *column)
{
    const char *bias = strrchr(column->name, '(') + 1;
    char *end;
    long west = strtol(bias, &end, 10);
    if (end > bias && *end == ')' && west > -1440 && west < 1440)
        snprintf(layout->zone, sizeof layout->zone, "%c%02ld%02ld", west > 0 ? '-' : '+',
                 labs(west) / 60, labs(west) % 60);
    if (layout->locale.dates == DATES_UNKNOWN)
        layout->locale.dates = MONTH_FIRST;
    make_key(column, "time");
}

int csv_layout_init(struct csv_layout *layout, const struct csv_record *header, char separator,
                    const struct csv_options *options, struct error *err)
{
    csv_layout_free(layout);
    for (size_t i = 0; i < header->count; i++) {
        names_add(&layout->headings, csv_field(header, i));
        layout->ldms |= same_heading(csv_field(header, i), "Time_usec");
    }
    layout->locale = locale_guess_new(separator);
    layout->words_may_follow = options->words_may_follow;
    layout->columns = NEW(struct csv_column, header->count);
    for (; layout->count < header->count; layout->count++)
        layout->columns[layout->count] =
            column_headed(csv_field(header, layout->count), layout->ldms);
    if (!options->time && header->count > 0 && strncmp(layout->columns[0].name, "(PDH-", 5) == 0)
        take_perfmon_heading(layout, layout->columns);
    if (choose_key(layout, time_headings, options->time, err) < 0 ||
        choose_key(layout, node_headings, options->node, err) < 0 ||
        choose_key(layout, job_headings, options->job, err) < 0)
        return -1;
    restore_predictions(layout);
    if (options->all_text)
        find_span(layout);
    const struct csv_column *date = find_column(layout, "date", true);
    layout->date_column = date ? (size_t)(date - layout->columns) : NOT_FOUND;
    for (size_t i = 0; i < layout->count && options->all_text; i++)
        if (layout->columns[i].use == USE_UNDECIDED)
            layout->columns[i].use = USE_KEY;
    return 0;
}

static bool holds_numbers(const struct csv_column *column)
{
    return column->use >= USE_UNDECIDED;
}

/* Returns the length of NAME if the name is NAME[index], or else 0. */
static size_t indexed_name(const char *name, uint64_t index)
{
    char digits[NUMBER_TEXT_BYTES];
    size_t count = format_count(index, digits);
    const char *bracket = strrchr(name, '[');
    if (!bracket || strncmp(bracket + 1, digits, count) != 0 ||
        strcmp(bracket + 1 + count, "]") != 0)
        return 0;
    return (size_t)(bracket - name);
}

/* Windows are written as NAME[0], NAME[1], ... for each metric. Returns their length, or 0. */
static size_t window_length(const struct csv_layout *layout)
{
    size_t length = 0, at = 0, stem = 0;
    const char *first = NULL;
    for (size_t i = 0; i < layout->count; i++) {
        const struct csv_column *column = &layout->columns[i];
        if (!holds_numbers(column))
            continue;
        if (column->use == USE_COUNTER || column->use == USE_ARRAY)
            return 0;
        if (indexed_name(column->name, 0) && (length == 0 || at == length)) {
            length = at;
            at = 0;
            first = column->name;
            stem = indexed_name(first, 0);
        }
        if (!first || indexed_name(column->name, at++) != stem ||
            strncmp(column->name, first, stem) != 0)
            return 0;
    }
    return length == 0 || at == length ? at : 0;
}

static int add_array(struct schema *schema, const struct csv_column *column, struct error *err)
{
    int status = 0;
    for (uint32_t i = 0; i < column->length && status == 0; i++) {
        char *name = mem_format("%s%u", column->name, i);
        status = schema_add(schema, name, TYPE_DOUBLE, ROLE_VALUE, err);
        free(name);
    }
    return status;
}

static int add_column(struct schema *schema, struct csv_column *column, struct error *err)
{
    column->slot = (uint32_t)(holds_numbers(column) ? schema->width : schema->field_count);
    switch (column->use) {
    case USE_IGNORED:
        return 0;
    case USE_TIME:
        return schema_add(schema, column->name, TYPE_DOUBLE, ROLE_KEY, err);
    case USE_KEY:
        return schema_add(schema, column->name, TYPE_TEXT, ROLE_KEY, err);
    case USE_TEXT:
        return schema_add(schema, column->name, TYPE_TEXT, ROLE_VALUE, err);
    case USE_COUNTER:
        return schema_add(schema, column->name, TYPE_COUNTER, ROLE_VALUE, err);
    case USE_ARRAY:
        return add_array(schema, column, err);
    default:
        return schema_add(schema, column->name, TYPE_DOUBLE, ROLE_VALUE, err);
    }
}

static int add_window_columns(struct csv_layout *layout, size_t length, struct error *err)
{
    struct schema *schema = layout->schema;
    schema->kind = KIND_WINDOWS;
    schema->depth = length;
    recipe_set_number(&schema->recipe, RECIPE_WINDOW, (double)length);
    int status = 0;
    for (size_t i = 0; i < layout->count && status == 0; i++) {
        struct csv_column *column = &layout->columns[i];
        if (!holds_numbers(column)) {
            status = add_column(schema, column, err);
        } else if (indexed_name(column->name, 0)) {
            char *name = mem_text(column->name, indexed_name(column->name, 0));
            status = schema_add(schema, name, TYPE_DOUBLE, ROLE_VALUE, err);
            free(name);
        }
    }
    for (size_t i = 0, seen = 0; i < layout->count; i++) {
        if (holds_numbers(&layout->columns[i])) {
            layout->columns[i].slot = (uint32_t)(seen % length * schema->width + seen / length);
            seen++;
        }
    }
    return status;
}

int csv_layout_build(struct csv_layout *layout, struct error *err)
{
    layout->schema = schema_new(KIND_TABLE);
    size_t length = find_column(layout, "start", false) ? window_length(layout) : 0;
    int status = length > 0 ? add_window_columns(layout, length, err) : 0;
    for (size_t i = 0; i < layout->count && length == 0 && status == 0; i++)
        status = add_column(layout->schema, &layout->columns[i], err);
    if (status < 0) {
        schema_release(layout->schema);
        layout->schema = NULL;
    }
    return status;
}

void csv_layout_mark_unneeded(struct csv_layout *layout, struct column_test needed)
{
    uint32_t *runs = NEW(uint32_t, layout->count + 1), any = 0;
    for (size_t i = layout->count; i-- > 0 && needed.passes;) {
        const char *name = layout->columns[i].name;
        const struct column *column = name ? schema_find(layout->schema, name) : NULL;
        any |= runs[i] = column && !column_passes(needed, column) ? runs[i + 1] + 1 : 0;
    }
    free(layout->unneeded);
    layout->unneeded = any ? runs : NULL;
    if (!any)
        free(runs);
}

void csv_layout_free(struct csv_layout *layout)
{
    free(layout->unneeded);
    for (size_t i = 0; i < layout->count; i++)
        free(layout->columns[i].name);
    free(layout->columns);
    names_free(&layout->headings);
    schema_release(layout->schema);
    *layout = (struct csv_layout){0};
}
