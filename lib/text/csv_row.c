#include "text/csv_row.h"

#include "base/bounds.h"
#include "text/escape.h"
#include "text/integers.h"
#include "text/number.h"
#include "text/timestamp.h"

enum { SHORTEST_RUN = 4 }; /* of integers, to be worth reading at once */

/* Reads a:b:c into `cells` unless that is NULL. Returns the count, or 0 if it is not an array. */
static uint32_t read_array(const char *text, union cell *cells)
{
    for (uint32_t count = 0;; text++) {
        char *end;
        double value = strtod(text, &end);
        if (end == text || (*end && *end != ':'))
            return 0;
        if (cells)
            cells[count].real = value;
        count++;
        if (!*(text = end))
            return count;
    }
}

/* Where semicolons separate the fields, a comma in a number is the decimal mark. */
static bool read_number(char *text, char separator, double *value)
{
    char *comma = separator == ';' ? strchr(text, ',') : NULL;
    if (comma)
        *comma = '.';
    bool valid = parse_number(text, value);
    if (comma)
        *comma = ',';
    return valid;
}

/* The use that a number column must have to hold this text; USE_TEXT if none can. */
static enum csv_use use_for(struct csv_column *column, char *text, char separator, bool ldms)
{
    uint64_t count;
    double value;
    if (column->use != USE_ARRAY && parse_count(text, &count)) {
        bool counter = column->use == USE_COUNTER || count > MAX_EXACT_INTEGER;
        return counter && !column->inexact ? USE_COUNTER : USE_DOUBLE;
    }
    if (means_missing(text))
        return column->use;
    if (column->use != USE_ARRAY && read_number(text, separator, &value)) {
        column->inexact |= column->use == USE_COUNTER;
        return USE_DOUBLE;
    }
    bool may_be_array = ldms && (column->use == USE_UNDECIDED || column->use == USE_ARRAY);
    return may_be_array && read_array(text, NULL) ? USE_ARRAY : USE_TEXT;
}

static int settle_uses(struct csv_layout *layout, struct csv_record *record, char separator,
                       struct error *err)
{
    for (size_t i = 0; i < layout->count; i++) {
        struct csv_column *column = &layout->columns[i];
        if (column->use < USE_UNDECIDED)
            continue;
        char *text = csv_field(record, i);
        enum csv_use use = use_for(column, text, separator, layout->ldms);
        if (use == USE_TEXT && column->use != USE_UNDECIDED && !layout->words_may_follow)
            return fail(
                err,
                "column '%s' holds numbers, but here has '%.60s'; correct it or leave it empty",
                column->name, text);
        uint32_t length = use == USE_ARRAY ? read_array(text, NULL) : 0;
        bool same_type = use == column->use || (use == USE_DOUBLE && column->use == USE_UNDECIDED);
        if (!same_type || length > column->length) {
            schema_release(layout->schema);
            layout->schema = NULL;
        }
        column->use = use;
        column->length = length > column->length ? length : column->length;
    }
    return 0;
}

static int read_time(const struct csv_column *column, char *text, char separator, double *seconds,
                     struct error *err)
{
    double number;
    if (means_missing(text) || strcmp(text, "Unknown") == 0)
        *seconds = NAN;
    else if (read_number(text, separator, &number) && fabs(number) < 1e20)
        *seconds = column->in_milliseconds ? number / 1000 : epoch_seconds(number);
    else if (!parse_time(text, seconds))
        return fail(err,
                    "'%.60s' in column '%s' is not a time; use Unix seconds or YYYY-MM-DD HH:MM:SS",
                    text, column->name);
    return 0;
}

static void read_cells(const struct csv_column *column, char *text, char separator,
                       union cell *cell)
{
    uint64_t count;
    double value;
    if (column->use == USE_ARRAY) {
        for (uint32_t i = read_array(text, cell); i < column->length; i++)
            cell[i].real = NAN;
    } else if (column->use == USE_COUNTER) {
        cell->count = parse_count(text, &count) ? count : MISSING_COUNT;
    } else {
        cell->real = read_number(text, separator, &value) ? value : NAN;
    }
}

/* pandas writes 4412.0 in a column that has an empty cell. In sacct's output it is a step. */
static void drop_zero_fraction(char *text, char separator)
{
    char *end = text + strspn(text, "0123456789");
    if (separator != '|' && end > text && strcmp(end, ".0") == 0)
        *end = '\0';
}

/* The last column has no separator after it, and so is in no run. */
static void find_runs(struct csv_layout *layout)
{
    for (size_t i = layout->count - 1; i-- > 0;) {
        struct csv_column *column = &layout->columns[i];
        column->run =
            column->use == USE_DOUBLE && layout->schema->depth == 1 ? column[1].run + 1 : 0;
    }
}

int csv_row_from_record(struct csv_row *row, struct csv_layout *layout, struct csv_record *record,
                        char separator, struct error *err)
{
    if (settle_uses(layout, record, separator, err) < 0)
        return -1;
    if (!layout->schema) {
        if (csv_layout_build(layout, err) < 0)
            return -1;
        RESIZE(row->fields, layout->schema->field_count);
        RESIZE(row->cells, layout->schema->width * layout->schema->depth);
    }
    find_runs(layout);
    for (size_t i = 0; i < layout->count; i++) {
        const struct csv_column *column = &layout->columns[i];
        char *text = csv_field(record, i);
        if (column->use >= USE_UNDECIDED) {
            read_cells(column, text, separator, &row->cells[column->slot]);
        } else if (column->use != USE_IGNORED) {
            struct field *field = &row->fields[column->slot];
            *field = MISSING_FIELD;
            if (column->is_job)
                drop_zero_fraction(text, separator);
            if (column->use != USE_TIME)
                field->text = *text ? without_formula_guard(text) : NULL;
            else if (read_time(column, text, separator, &field->number, err) < 0)
                return -1;
        }
    }
    return 0;
}

static inline const char *scan_word(const char *at, char separator, char **texts, const char **word)
{
    const char *start = at;
    while (*at != separator && *at > '#' && *at != '\'' && *at < 0x7f)
        at++;
    *word = at > start ? *texts : NULL;
    *texts = mempcpy(*texts, start, (size_t)(at - start));
    *(*texts)++ = '\0';
    return at - start > MAX_FIELD_BYTES ? NULL : at;
}

/* Features have 17 digits or an exponent, which need strtod but no more care than that. */
static const char *scan_long_number(const char *at, double *value)
{
    size_t length = strspn(at, "0123456789+-.eE");
    char *end;
    if (strncmp(at, "NaN", 3) == 0) {
        *value = NAN;
        return at + 3;
    }
    if (length == strspn(at, "0123456789"))
        return NULL;
    *value = strtod(at, &end);
    return end == at + length ? end : NULL;
}

bool csv_row_from_plain_line(struct csv_row *row, const struct csv_layout *layout,
                             const struct line *line, char separator)
{
    char *texts = buf_room(&row->texts, line->length + 1);
    const char *at = line->text, *end = at + line->length;
    bool has_number = false; /* without one, the line could be a header */
    const struct csv_column *last = &layout->columns[layout->count - 1],
                            *next_try = layout->columns;
    for (const struct csv_column *column = layout->columns;; column++, at++) {
        double value = NAN;
        if (column->run >= SHORTEST_RUN && column >= next_try) {
            size_t read = scan_integers(line->text, &at, end, separator, &row->cells[column->slot],
                                        column->run);
            has_number |= read > 0;
            column += read;
            next_try = column + min_size(read < SHORTEST_RUN ? 4 * SHORTEST_RUN : 1,
                                         (size_t)(last - column));
        }
        if (column->use == USE_DOUBLE) {
            const char *start = at;
            at = scan_plain_number(start, &value);
            if (!at || (*at != separator && at != end))
                at = *start == separator ? start : scan_long_number(start, &value);
            has_number |= at != start;
            row->cells[column->slot].real = value;
        } else if (column->use == USE_TIME) {
            at = scan_plain_number(at, &value);
            has_number = true;
            row->fields[column->slot] =
                (struct field){NULL, column->in_milliseconds ? value / 1000 : epoch_seconds(value)};
        } else if (column->use == USE_KEY || column->use == USE_TEXT) {
            row->fields[column->slot].number = NAN;
            char *word = texts;
            at = scan_word(at, separator, &texts, &row->fields[column->slot].text);
            if (column->is_job)
                drop_zero_fraction(word, separator);
        } else if (column->use == USE_UNDECIDED) {
            row->cells[column->slot].real = NAN;
        } else if (column->use == USE_IGNORED) {
            at += strspn(at, "0123456789");
        } else {
            return false;
        }
        if (column == last || !at || *at != separator)
            return column == last && at == end && has_number;
    }
}

void csv_row_free(struct csv_row *row)
{
    free(row->fields);
    free(row->cells);
    buf_free(&row->texts);
    *row = (struct csv_row){0};
}
