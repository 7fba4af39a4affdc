#include "learn/dataset.h"

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct dataset *data = (struct dataset *)sink;
    if (examples_bind(&data->examples, schema, err) < 0)
        return -1;
    data->width = data->examples.columns->count;
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct dataset *data = (struct dataset *)sink;
    size_t class_id;
    int labelled = examples_read(&data->examples, row, &class_id, err);
    if (labelled <= 0)
        return labelled;
    if (data->rows == data->capacity) {
        RESERVE(data->classes, data->capacity, data->rows + 1);
        RESIZE(data->values, data->capacity * data->width);
    }
    memcpy(data->values + data->rows * data->width, data->examples.values,
           data->width * sizeof(double));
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
    return 0;
}

void dataset_free(struct dataset *data)
{
    examples_free(&data->examples);
    free(data->values);
    free(data->classes);
}
