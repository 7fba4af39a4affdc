#include "format/verdict_table.h"

#include "frame/prediction.h"
#include "text/escape.h"
#include "text/timestamp.h"
#include "text/wrap.h"

enum { GAP = 2, INDENT = 4, LEAST_TEXT_WIDTH = 56, VERDICT_WIDTH = 15, JOB_WIDTH = 7 };
/* The columns of a check, or of a detector without its reasons, other than the keys. */
enum { VALUES = 6, ASSESSED_VALUES = 11 };

bool verdict_table_suits(const struct schema *schema)
{
    size_t values = 0;
    for (size_t i = 0; i < schema->count; i++)
        values += schema->columns[i].role != ROLE_KEY;
    return values == (schema_find(schema, COLUMN_SEVERITY) ? ASSESSED_VALUES : VALUES) &&
           has_step_verdicts(schema) && schema_find(schema, "end") &&
           evidence_slots_of(schema).since != NOT_FOUND;
}

void verdict_table_bind(struct verdict_table *table, const struct schema *schema,
                        size_t terminal_width)
{
    table->terminal_width = terminal_width;
    table->slots = evidence_slots_of(schema);
    table->count = table->previous_details.length = 0;
}

static const char *cell_text(struct verdict_table *table, const struct row *row,
                             const struct column *column)
{
    char time[TIME_TEXT_BYTES];
    struct field field = column_is_field(column)
                             ? row->fields[column->slot]
                             : (struct field){NULL, row->cells[column->slot].real};
    table->cell.length = 0;
    add_printable_text(&table->cell, isnan(field.number) ? text_or(field.text, "-")
                                                         : format_time(field.number, time));
    return buf_text(&table->cell);
}

/* Returns where the text beside the columns would start. */
static size_t columns_width(const struct verdict_table *table)
{
    size_t width = 0;
    for (size_t i = 0; i < table->count; i++)
        width += table->widths[i] + GAP;
    return width;
}

static void add_column(struct verdict_table *table, const struct row *row, const char *name,
                       size_t least_width)
{
    const struct column *column = schema_find(row->schema, name);
    if (!column)
        return;
    table->columns[table->count] = column;
    table->widths[table->count++] =
        max_size(max_size(least_width, strlen(name)), display_width(cell_text(table, row, column)));
}

static void choose_layout(struct verdict_table *table, const struct row *row)
{
    add_column(table, row, "end", 0);
    size_t time_width = table->widths[0];
    add_column(table, row, "node", 0);
    add_column(table, row, "job", JOB_WIDTH);
    add_column(table, row, COLUMN_PREDICTED, VERDICT_WIDTH);
    table->shows_since = columns_width(table) + time_width <= table->terminal_width;
    if (table->shows_since)
        add_column(table, row, COLUMN_SINCE, time_width);
    table->has_text_beside = columns_width(table) + LEAST_TEXT_WIDTH <= table->terminal_width;
}

/* Adds one cell of a line, and returns the position after it. A cell that is too wide widens its
 * column from now on. */
static size_t add_cell(struct verdict_table *table, size_t column, const char *text, size_t at,
                       struct buf *to)
{
    size_t start = 0;
    for (size_t i = 0; i < column; i++)
        start += table->widths[i] + GAP;
    buf_add_format(to, "%*s%s", (int)(start - at), "", text);
    if (column < table->count)
        table->widths[column] = max_size(table->widths[column], display_width(text));
    return start + display_width(text);
}

static void add_heading(struct verdict_table *table, struct buf *to)
{
    size_t at = 0;
    for (size_t i = 0; i < table->count; i++)
        at = add_cell(table, i, table->columns[i]->name, at, to);
    if (table->has_text_beside)
        add_cell(table, table->count, COLUMN_EVIDENCE, at, to);
    buf_add_char(to, '\n');
}

static void add_detail(struct buf *to, const char *heading, const char *text)
{
    if (!text)
        return;
    buf_add_text(to, heading);
    add_printable_text(to, text);
    buf_add_char(to, '\n');
}

/* Puts a line for each of the things that the columns leave out into `table->details`. */
static void collect_details(struct verdict_table *table, const struct row *row)
{
    struct evidence evidence = row_evidence(row, &table->slots);
    struct buf *details = &table->details;
    char time[TIME_TEXT_BYTES];
    details->length = 0;
    add_detail(details, "", evidence.sentence);
    if (evidence.faults && evidence.assessment.severity) {
        add_assessment_words(details, evidence.assessment);
        buf_add_char(details, '\n');
    }
    add_detail(details, "Culprit: ", unnamed_culprit(evidence.sentence, evidence.culprit));
    add_detail(details, "Also: ", other_faults(evidence.faults));
    add_detail(details, "Look at ", evidence.advice);
    add_detail(details, "Info: ", evidence.faults ? evidence.info : NULL);
    if (!table->shows_since && !isnan(evidence.since))
        add_detail(details, "Since ", format_time(evidence.since, time));
}

void verdict_table_add_row(struct verdict_table *table, const struct row *row, struct buf *to)
{
    if (table->count == 0) {
        choose_layout(table, row);
        add_heading(table, to);
    }
    size_t at = 0;
    for (size_t i = 0; i < table->count; i++)
        at = add_cell(table, i, cell_text(table, row, table->columns[i]), at, to);

    /* A run of healthy rows would repeat the same long list of checks. */
    collect_details(table, row);
    bool repeats = !row_text(row, table->slots.faults) &&
                   strcmp(buf_text(&table->details), buf_text(&table->previous_details)) == 0;
    table->previous_details.length = 0;
    buf_add_text(&table->previous_details, buf_text(&table->details));
    if (repeats || table->details.length == 0) {
        buf_add_char(to, '\n');
        return;
    }
    bool is_beside = table->has_text_beside &&
                     columns_width(table) + LEAST_TEXT_WIDTH / 2 <= table->terminal_width;
    buf_add_text(to, is_beside ? "" : "\n");
    size_t indent = is_beside ? columns_width(table) : INDENT;
    add_wrapped(to, buf_text(&table->details),
                (struct wrapping){is_beside ? at : 0, indent, indent, table->terminal_width});
}

void verdict_table_free(struct verdict_table *table)
{
    buf_free(&table->details);
    buf_free(&table->previous_details);
    buf_free(&table->cell);
}
