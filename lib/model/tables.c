#include "model/tables.h"

#include "base/limits.h"
#include "base/mem.h"
#include "frame/binding.h"
#include "stream/reader.h"

static size_t named_count(const struct table_layout *layout)
{
    size_t count = 0;
    while (layout->numbers[count])
        count++;
    return count;
}

static struct names number_names(const struct table_layout *layout, size_t wide_count)
{
    struct names names = {0};
    for (const char *const *name = layout->numbers; *name; name++)
        names_add(&names, *name);
    for (size_t i = 0; i < wide_count; i++) {
        char *name = mem_format("to_%zu", i);
        names_add(&names, name);
        free(name);
    }
    return names;
}

static void write_header(struct table_writer *writer, const struct table_layout *layout,
                         const struct recipe *recipe, size_t wide_count)
{
    schema_release(writer->schema);
    struct schema *schema = writer->schema = schema_new(KIND_MODEL);
    writer->wide_count = wide_count;
    schema->part = mem_strdup(layout->name);
    if (recipe)
        recipe_merge(&schema->recipe, recipe);
    if (layout->text)
        schema_append(schema, layout->text, TYPE_TEXT, ROLE_VALUE);
    struct names numbers = number_names(layout, wide_count);
    for (size_t i = 0; i < numbers.count; i++)
        schema_append(schema, numbers.items[i], TYPE_DOUBLE, ROLE_VALUE);
    names_free(&numbers);
    if (writer->status == 0)
        writer->status = sink_header(writer->out, schema, writer->err);
}

void table_write_header(struct table_writer *writer, const struct table_layout *layout)
{
    write_header(writer, layout, NULL, 0);
}

void table_write_recipe_header(struct table_writer *writer, const struct table_layout *layout,
                               const struct recipe *recipe)
{
    write_header(writer, layout, recipe, 0);
}

void table_write_wide_header(struct table_writer *writer, const struct table_layout *layout,
                             size_t wide_count)
{
    write_header(writer, layout, NULL, wide_count);
}

void table_write_row(struct table_writer *writer, const char *text, const double *numbers)
{
    struct row row = {writer->schema, &(struct field){text, NAN}, as_cells(numbers)};
    if (writer->status == 0)
        writer->status = sink_row(writer->out, &row, writer->err);
}

void table_write_wide_row(struct table_writer *writer, const double *numbers, const double *wide)
{
    size_t named = writer->schema->width - writer->wide_count;
    double *all = NEW(double, writer->schema->width);
    memcpy(all, numbers, named * sizeof *all);
    memcpy(all + named, wide, writer->wide_count * sizeof *all);
    table_write_row(writer, NULL, all);
    free(all);
}

int table_writer_finish(struct table_writer *writer)
{
    schema_release(writer->schema);
    writer->schema = NULL;
    return writer->status;
}

struct table_reader {
    struct sink sink;
    const struct table_handler *handler;
    void *context;
    struct table_row row; /* its table is NULL while rows are skipped */
    size_t text_slot;
    struct binding binding;
    double *numbers;
    bool has_header;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct table_reader *reader = (struct table_reader *)sink;
    const struct table_layout *table = NULL;
    reader->row.table = NULL;
    reader->has_header = true;
    if (reader->handler->header(reader->context, schema, &table, err) < 0)
        return -1;
    if (!table)
        return 0;
    size_t named = named_count(table);
    size_t wide_count = table->is_wide ? max_size(schema->width, named + 1) - named : 0;
    RESIZE(reader->numbers, named + wide_count);
    reader->row =
        (struct table_row){table, NULL, reader->numbers, reader->numbers + named, wide_count};
    reader->text_slot = table->text ? schema_field(schema, table->text) : NOT_FOUND;
    struct names wanted = number_names(table, wide_count);
    int status = binding_require(&reader->binding, &wanted, schema, "a model", err);
    names_free(&wanted);
    return status;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct table_reader *reader = (struct table_reader *)sink;
    if (!reader->row.table)
        return 0;
    binding_gather(&reader->binding, row->cells, reader->numbers);
    reader->row.text = row_text(row, reader->text_slot);
    return reader->handler->row(reader->context, &reader->row, err);
}

int tables_read(const char *path, const struct table_handler *handler, void *context,
                struct error *err)
{
    static const struct read_options whole = {.must_end_whole = true};
    struct table_reader reader = {
        .sink = {.header = take_header, .row = take_row}, .handler = handler, .context = context};
    int status = read_file_into(path, &whole, &reader.sink, err);
    binding_free(&reader.binding);
    free(reader.numbers);
    if (status < 0 && err->cause == ERROR_UPSTREAM) {
        struct error cause = *err;
        return fail(err, "%s: holds no model, as its training failed: %s", path, cause.message);
    }
    if (status < 0)
        return -1;
    if (!reader.has_header)
        return fail(err, "%s: holds nothing, as the tool that wrote it had no input", path);
    return handler->finish(context, err) < 0 ? fail_at(err, "%s", path) : 0;
}

const struct table_layout *table_find(const struct table_layout *layouts, size_t count,
                                      const struct schema *schema)
{
    for (size_t i = 0; i < count; i++)
        if (same_text(schema->part, layouts[i].name))
            return &layouts[i];
    return NULL;
}

bool table_take_class(const struct table_row *row, struct names *classes, double **class_rows)
{
    size_t number = classes->count;
    if (!row->text || number == MAX_CLASSES || names_add(classes, row->text) != number)
        return false;
    RESIZE(*class_rows, number + 1)[number] = row->numbers[0];
    return true;
}

bool are_finite(const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}
