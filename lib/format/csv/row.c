#include "format/csv/row.h"

#include "base/limits.h"
#include "format/csv/integer_scan.h"
#include "text/displayed_unit.h"
#include "text/escape.h"
#include "text/localized_number.h"
#include "text/number.h"
#include "text/timestamp.h"

enum { MIN_RUN = 4 }; /* of integer columns for which scan_integers pays off */

/* Reads a:b:c into `cells` unless that is NULL. Returns the count, or 0 if it is not an array.
 * store_csv can be told to use another separator, and brackets. */
static uint32_t read_array(const char *text, union cell *cells)
{
    static const char opening[] = "[({<", closing[] = "])}>";
    const char *bracket = *text ? strchr(opening, *text) : NULL;
    char last[2] = "";
    if (bracket) {
        *last = closing[bracket - opening];
        text++;
    }
    for (uint32_t count = 0;; text++) {
        char *end;
        double value = strtod(text, &end);
        if (end == text)
            return 0;
        if (cells)
            cells[count].real = value;
        count++;
        if (strcmp(text = end, last) == 0)
            return count;
        if (!*text || !strchr(":;|, ", *text))
            return 0;
    }
}

/* Gives the text without its unit, or returns false if it has none. */
static bool cut_unit(const char *text, char number[NUMBER_TEXT_BYTES], struct displayed_unit *unit)
{
    *unit = displayed_unit_of(text);
    if (unit->number_length == 0 || unit->number_length >= NUMBER_TEXT_BYTES)
        return false;
    *(char *)mempcpy(number, text, unit->number_length) = '\0';
    return true;
}

/* Returns as locale_guess_read_number does, or 2 for a number with a unit that the heading lacks.
 */
static int read_number(struct locale_guess *locale, const struct csv_column *column,
                       const char *text, double *value, struct error *err)
{
    char number[NUMBER_TEXT_BYTES];
    struct displayed_unit unit;
    int status = locale_guess_read_number(locale, text, column->name, value, err);
    if (status != 0 || !cut_unit(text, number, &unit))
        return status;
    if ((status = locale_guess_read_number(locale, number, column->name, value, err)) <= 0)
        return status;
    *value = displayed_unit_apply(unit, *value);
    return 2;
}

/* Returns the use that a number column needs to hold this text, USE_TEXT if none can, or -1 on an
 * error. */
static int use_for(struct csv_layout *layout, struct csv_column *column, const char *text,
                   struct error *err)
{
    uint64_t count;
    double value;
    if (column->use != USE_ARRAY && parse_count(text, &count)) {
        bool counter = column->use == USE_COUNTER || count > MAX_EXACT_INTEGER;
        return counter && !column->inexact ? USE_COUNTER : USE_DOUBLE;
    }
    if (means_missing(text))
        return column->use;
    int is_number =
        column->use == USE_ARRAY ? 0 : read_number(&layout->locale, column, text, &value, err);
    if (is_number != 0) {
        column->has_units |= is_number == 2 && column->use == USE_UNDECIDED;
        column->inexact |= column->use == USE_COUNTER;
        return is_number < 0 ? -1 : USE_DOUBLE;
    }
    bool may_be_array = layout->ldms && (column->use == USE_UNDECIDED || column->use == USE_ARRAY);
    return may_be_array && read_array(text, NULL) ? USE_ARRAY : USE_TEXT;
}

static int refuse_text(const struct csv_column *column, const char *text, struct error *err)
{
    double value;
    return fail(err, "column '%s' holds numbers, but here has '%.60s'; %s", column->name, text,
                parse_localized_number(text, MARK_COMMA, column->name, &value)
                    ? "if its comma is the decimal mark, give --decimal comma"
                    : "correct it or leave it empty");
}

static int update_column_uses(struct csv_layout *layout, const struct csv_record *record,
                              struct error *err)
{
    for (size_t i = 0; i < layout->count; i++) {
        struct csv_column *column = &layout->columns[i];
        if (column->use < USE_UNDECIDED)
            continue;
        const char *text = csv_field(record, i);
        int found = use_for(layout, column, text, err);
        if (found < 0)
            return -1;
        enum csv_use use = (enum csv_use)found;
        if (use == USE_TEXT && column->use != USE_UNDECIDED && !layout->words_may_follow &&
            !column->has_units)
            return refuse_text(column, text, err);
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

static int read_time(struct csv_layout *layout, const struct csv_record *record, size_t index,
                     double *seconds, struct error *err)
{
    const struct csv_column *column = &layout->columns[index];
    const char *text = csv_field(record, index);
    if (means_missing(text) || strcmp(text, "Unknown") == 0) {
        *seconds = NAN;
        return 0;
    }
    int is_number = strchr(text, ':') ? 0
                                      : locale_guess_read_number(&layout->locale, text,
                                                                 column->name, seconds, err);
    if (is_number < 0)
        return -1;
    if (is_number && fabs(*seconds) < 1e20) {
        *seconds = column->in_milliseconds ? *seconds / 1000 : epoch_seconds(*seconds);
        return 0;
    }
    bool is_clock = layout->date_column != NOT_FOUND && text[strspn(text, "0123456789")] == ':';
    char *dated = is_clock ? mem_format("%s %s", csv_field(record, layout->date_column), text)
                  : *layout->zone ? mem_format("%s %s", text, layout->zone)
                                  : NULL;
    enum time_status reading =
        read_next_time(text_or(dated, text), layout->locale.dates,
                       strcmp(column->name, "time") == 0 ? &layout->times : NULL, seconds);
    if (reading != TIME_READ)
        error_set(err, ERROR_DATA, "'%.60s' in column '%s' %s", text_or(dated, text), column->name,
                  time_advice(reading));
    free(dated);
    return reading == TIME_READ ? 0 : -1;
}

static void read_cells(struct locale_guess *locale, const struct csv_column *column,
                       const char *text, union cell *cell)
{
    uint64_t count;
    double value;
    struct error ignored; /* update_column_uses has already reported it */
    if (column->use == USE_ARRAY) {
        for (uint32_t i = means_missing(text) ? 0 : read_array(text, cell); i < column->length; i++)
            cell[i].real = NAN;
    } else if (column->use == USE_COUNTER) {
        cell->count = parse_count(text, &count) ? count : MISSING_COUNT;
    } else {
        cell->real = read_number(locale, column, text, &value, &ignored) > 0 ? value : NAN;
    }
}

bool csv_learn_locale(struct csv_layout *layout, const struct csv_record *record)
{
    bool ambiguous = false;
    for (size_t i = 0; i < layout->count; i++) {
        const struct csv_column *column = &layout->columns[i];
        const char *text = csv_field(record, i);
        char number[NUMBER_TEXT_BYTES];
        if (column->use == USE_TIME || i == layout->date_column)
            ambiguous |= locale_guess_see_time(&layout->locale, text);
        else if (column->use >= USE_UNDECIDED)
            ambiguous |= locale_guess_see_number(
                &layout->locale,
                cut_unit(text, number, &(struct displayed_unit){0}) ? number : text, column->name);
    }
    return ambiguous;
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
    if (update_column_uses(layout, record, err) < 0)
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
            read_cells(&layout->locale, column, text, &row->cells[column->slot]);
        } else if (column->use != USE_IGNORED) {
            struct field *field = &row->fields[column->slot];
            *field = MISSING_FIELD;
            if (column->is_job)
                drop_zero_fraction(text, separator);
            if (column->use != USE_TIME)
                field->text = !*text || (column->use == USE_KEY && means_missing_key(text))
                                  ? NULL
                                  : without_formula_guard(text);
            else if (read_time(layout, record, i, &field->number, err) < 0)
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

/* Parses a number with 17 digits or an exponent, as features have, by strtod. */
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
    if (!locale_guess_trust_points(&layout->locale) && memchr(line->text, '.', line->length))
        return false;
    char *texts = buf_room(&row->texts, line->length + 1);
    const char *at = line->text, *end = at + line->length;
    bool has_number = false; /* without one, the line could be a header */
    const struct csv_column *last = &layout->columns[layout->count - 1],
                            *next_try = layout->columns;
    for (const struct csv_column *column = layout->columns;; column++, at++) {
        double value = NAN;
        if (column->run >= MIN_RUN && column >= next_try) {
            size_t read = scan_integers(
                line->text, &at, end, separator, &row->cells[column->slot], column->run,
                layout->unneeded ? layout->unneeded + (column - layout->columns) : NULL);
            has_number |= read > 0;
            column += read;
            next_try = column + min_size(read < MIN_RUN ? 4 * MIN_RUN : 1, (size_t)(last - column));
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
            if (texts - word <= LONGEST_MISSING_KEY + 1 && means_missing_key(word))
                return false;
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
