#include "model/import_metadata.h"

#include <ctype.h>
#include <stdio.h>

#include "frame/normal_class.h"
#include "select/examples.h"
#include "text/number.h"

static int replace_classes(struct model *model, struct names *classes, struct error *err)
{
    if (classes->count != model->classes.count)
        return fail(err,
                    "the model has %zu classes, but %zu are named; name each once with --classes",
                    model->classes.count, classes->count);
    struct names old = model->classes;
    model->classes = *classes;
    *classes = old;
    return 0;
}

int import_class_names(struct model *model, const char *list, struct error *err)
{
    struct names classes = {0};
    char *copy = mem_strdup(list);
    for (char *rest, *name = strtok_r(copy, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        names_add(&classes, name);
    int status = replace_classes(model, &classes, err);
    names_free(&classes);
    free(copy);
    return status;
}

int import_normal_class(struct model *model, const char *name, struct error *err)
{
    if (names_find(&model->classes, name) == NOT_FOUND)
        return fail(err,
                    "the model has no class '%s'; give --healthy one of its classes, such as '%s'",
                    name, model->classes.items[0]);
    recipe_set_normal_class(&model->columns->recipe, &model->classes, name);
    return 0;
}

static int compare_as_numbers(const void *left, const void *right)
{
    double a = strtod(*(char *const *)left, NULL), b = strtod(*(char *const *)right, NULL);
    return ORDER(a, b);
}

static int import_labels(struct model *model, struct names *labels, struct error *err)
{
    free(names_sort(labels));
    char **order = memcpy(NEW(char *, labels->count), labels->items, labels->count * sizeof *order);
    bool numbers = true;
    for (size_t i = 0; i < labels->count; i++)
        numbers = numbers && parse_number(order[i], &(double){0});
    if (numbers)
        qsort(order, labels->count, sizeof *order, compare_as_numbers);
    struct names classes = {0};
    for (size_t i = 0; i < labels->count; i++)
        names_add(&classes, order[i]);
    int status = replace_classes(model, &classes, err);
    names_free(&classes);
    free(order);
    return status;
}

/* LightGBM refuses most punctuation in a name, so people drop it or replace it. */
static char *letters_and_digits(const char *name)
{
    char *bare = mem_strdup(name), *end = bare;
    for (; *name; name++)
        if (!isascii(*name) || isalnum(*name))
            *end++ = *name;
    *end = '\0';
    return bare;
}

static bool same_but_for_punctuation(const char *a, const char *b)
{
    char *bare_a = letters_and_digits(a), *bare_b = letters_and_digits(b);
    bool same = strcmp(bare_a, bare_b) == 0;
    free(bare_a);
    free(bare_b);
    return same;
}

static size_t find_column(const struct schema *own, size_t number, const struct schema *offered)
{
    const char *name = own->columns[number].name;
    char unnamed[NUMBER_TEXT_BYTES];
    snprintf(unnamed, sizeof unnamed, "Column_%zu", number);
    size_t found = names_find(&offered->names, name), matches = 0;
    if (found != NOT_FOUND)
        return found;
    if (own->count == offered->count &&
        (same_text(name, unnamed) || same_but_for_punctuation(name, offered->columns[number].name)))
        return number;
    for (size_t i = 0; i < offered->count; i++) {
        if (same_but_for_punctuation(name, offered->columns[i].name)) {
            found = i;
            matches++;
        }
    }
    return matches == 1 ? found : NOT_FOUND;
}

static int import_columns(struct model *model, const struct schema *offered, struct error *err)
{
    struct schema *columns = schema_like(offered);
    recipe_merge(&columns->recipe, &model->columns->recipe);
    int status = 0;
    for (size_t i = 0; i < model->columns->count && status == 0; i++) {
        size_t found = find_column(model->columns, i, offered);
        if (found == NOT_FOUND)
            status = fail(err,
                          "no one column matches the model's '%s'; give the %zu columns that it "
                          "was trained on, in their order",
                          model->columns->columns[i].name, model->columns->count);
        else
            status = schema_add(columns, offered->columns[found].name, TYPE_DOUBLE,
                                offered->columns[found].role, err);
    }
    schema_assign(&model->columns, columns);
    schema_release(columns);
    return status;
}

struct feature_scan {
    struct sink sink;
    struct examples examples;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    return examples_bind(&((struct feature_scan *)sink)->examples, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    return examples_read(&((struct feature_scan *)sink)->examples, row, &(size_t){0}, err) < 0 ? -1
                                                                                               : 0;
}

int import_features(struct model *model, struct reader *in, bool classes_too, struct error *err)
{
    struct feature_scan scan = {.sink = {.header = take_header, .row = take_row}};
    int status = reader_drain(in, &scan.sink, err);
    if (status == 0)
        status = scan.examples.columns ? import_columns(model, scan.examples.columns, err)
                                       : examples_check(&scan.examples, err);
    if (status == 0 && classes_too && scan.examples.labelled > 0)
        status = import_labels(model, &scan.examples.classes, err);
    examples_free(&scan.examples);
    return status;
}
