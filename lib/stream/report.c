#include "stream/report.h"

#include "base/mem.h"

static void write_header_once(struct report *report)
{
    if (report->fields || !report->schema)
        return;
    report->fields = NEW(struct field, report->schema->field_count);
    report->cells = NEW(union cell, report->schema->width);
    report->failed = report->failed || sink_header(report->out, report->schema, &report->error) < 0;
}

static void end_table(struct report *report)
{
    write_header_once(report);
    schema_release(report->schema);
    free(report->fields);
    free(report->cells);
    report->schema = NULL;
    report->fields = NULL;
    report->cells = NULL;
}

void report_begin(struct report *report)
{
    end_table(report);
    report->schema = schema_new(KIND_TABLE);
}

static void add(struct report *report, const char *name, enum column_type type,
                enum column_role role)
{
    report->failed =
        report->failed || schema_add(report->schema, name, type, role, &report->error) < 0;
}

void report_add_key(struct report *report, const char *name)
{
    add(report, name, TYPE_TEXT, is_time_key(name) ? ROLE_VALUE : ROLE_KEY);
}

void report_add_text(struct report *report, const char *name)
{
    add(report, name, TYPE_TEXT, ROLE_VALUE);
}

void report_add_number(struct report *report, const char *name)
{
    add(report, name, TYPE_DOUBLE, ROLE_VALUE);
}

static void fill(struct report *report, const char *text, double number)
{
    write_header_once(report);
    if (report->failed)
        return;
    const struct column *column = &report->schema->columns[report->filled++];
    if (column_is_field(column))
        report->fields[column->slot] = (struct field){text, NAN};
    else
        report->cells[column->slot].real = number;
    if (report->filled < report->schema->count)
        return;
    report->filled = 0;
    struct row row = {report->schema, report->fields, report->cells};
    report->failed = sink_row(report->out, &row, &report->error) < 0;
}

void report_text(struct report *report, const char *text)
{
    fill(report, text, NAN);
}

void report_number(struct report *report, double number)
{
    fill(report, NULL, isnan(number) ? NAN : number);
}

int report_end(struct report *report, struct error *err)
{
    end_table(report);
    if (report->failed)
        *err = report->error;
    return report->failed ? -1 : 0;
}
