#include "learn/dataset.h"

#include "base/note.h"
#include "tree/kernel/kernels.h"

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct dataset *data = (struct dataset *)sink;
    if (examples_bind(&data->examples, schema, err) < 0)
        return -1;
    data->run_slot = schema_field(schema, schema_find(schema, "run") ? "run" : "job");
    if (data->lows)
        return 0;
    size_t width = data->examples.columns->count;
    data->matrix = matrix_new(width, MATRIX_MEMORY_BYTES);
    data->lows = NEW(double, width);
    data->highs = NEW(double, width);
    for (size_t i = 0; i < width; i++) {
        data->lows[i] = INFINITY;
        data->highs[i] = -INFINITY;
    }
    return 0;
}

static uint32_t start_of_run(struct dataset *data, const char *run)
{
    if (!run || strcmp(run, "0") == 0) /* LDMS's job, where there is none */
        return (uint32_t)data->rows;
    size_t known = data->runs.count, number = names_add(&data->runs, run);
    if (number == known)
        RESERVE(data->first_rows, data->run_capacity, known + 1)[known] = (uint32_t)data->rows;
    return data->first_rows[number];
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct dataset *data = (struct dataset *)sink;
    size_t class_id;
    int labelled = examples_read(&data->examples, row, &class_id, err);
    if (labelled <= 0)
        return labelled;
    double *values = matrix_add_row(&data->matrix, err);
    if (!values)
        return -1;
    BEST_BUILD(copy_with_range)
    (data->examples.values, data->matrix.width, values, data->lows, data->highs);
    if (data->rows == data->capacity) {
        RESERVE(data->classes, data->capacity, data->rows + 1);
        RESIZE(data->run_starts, data->capacity);
    }
    data->run_starts[data->rows] = start_of_run(data, row_text(row, data->run_slot));
    data->classes[data->rows++] = (uint16_t)class_id;
    return 0;
}

int dataset_load(struct dataset *data, struct reader *in, struct error *err)
{
    *data = (struct dataset){.sink = {take_header, take_row, NULL, NULL}};
    if (reader_drain(in, &data->sink, err) < 0 || examples_check(&data->examples, err) < 0)
        return -1;
    size_t *renumbered = names_sort(&data->examples.classes);
    for (size_t i = 0; i < data->rows; i++)
        data->classes[i] = (uint16_t)renumbered[data->classes[i]];
    free(renumbered);
    return matrix_seal(&data->matrix, err);
}

void dataset_free(struct dataset *data)
{
    examples_free(&data->examples);
    matrix_free(&data->matrix);
    names_free(&data->runs);
    free(data->classes);
    free(data->lows);
    free(data->highs);
    free(data->run_starts);
    free(data->first_rows);
}

void dataset_note(const struct dataset *data, const char *more)
{
    note("%zu labelled rows of %zu, %zu column%s, %zu classes%s", data->rows,
         data->rows + data->examples.unlabelled, data->matrix.width, plural(data->matrix.width),
         data->examples.classes.count, more);
}
