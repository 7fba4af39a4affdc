#include "summary/group_statistics.h"

#include "base/buf.h"
#include "base/quantile.h"
#include "frame/column_value.h"
#include "stream/table_builder.h"

enum function { COUNT, SUM, SHARE, MEAN, SD, MINIMUM, MEDIAN, MAXIMUM };
enum { MAX_PRECISION = 17 };

static const char *const function_names[] = {"count", "sum",    "share", "mean", "sd",
                                             "min",   "median", "max",   NULL};

struct statistic {
    char *name, *column_name; /* no column for a count of rows */
    enum function function;
    char style; /* f or g, as in printf; 0 leaves the result a number */
    int precision;
    const struct column *column;
    double total; /* over all groups */
};

/* What one statistic has seen of one group. Missing values are left out. */
struct accumulator {
    size_t count, capacity;
    double sum, minimum, maximum;
    double mean, squared_deviations; /* by Welford's method */
    double *values;                  /* only for a median */
};

struct group {
    struct field *key;
    struct accumulator *accumulators;
};

struct group_statistics {
    struct sink sink;
    struct sink *next;
    const struct text_list *by;
    struct statistic *statistics;
    size_t statistic_count;

    struct schema *in;
    const struct column **by_columns;
    struct field *key; /* of the latest row */
    char (*key_digits)[NUMBER_TEXT_BYTES];
    struct buf key_text;
    struct names key_texts; /* numbers the groups */
    struct group *groups;
    size_t group_count, group_capacity;
};

/* Reads "" or a format such as ":.4f". */
static bool parse_format(struct statistic *statistic, const char *text)
{
    if (!*text)
        return true;
    if (strncmp(text, ":.", 2) != 0 || !is_digit(text[2]))
        return false;
    char *style;
    unsigned long precision = strtoul(text + 2, &style, 10);
    statistic->precision = (int)min_size(precision, MAX_PRECISION);
    statistic->style = *style;
    return precision <= MAX_PRECISION && (same_text(style, "f") || same_text(style, "g"));
}

static int parse_statistic(struct statistic *statistic, const char *text, struct error *err)
{
    size_t name_length = strcspn(text, "=(");
    bool is_named = name_length > 0 && text[name_length] == '=';
    const char *call = is_named ? text + name_length + 1 : text;
    const char *open = call + strcspn(call, "(:"), *close = strrchr(call, ')');
    const char *format = open;
    if (*open == '(' && close && close > open + 1) {
        statistic->column_name = mem_text(open + 1, (size_t)(close - open - 1));
        format = close + 1;
    }
    statistic->name = mem_text(text, is_named ? name_length : (size_t)(format - text));
    char *function_name = mem_text(call, (size_t)(open - call));
    size_t function = text_index(function_names, function_name);
    free(function_name);
    if (function == NOT_FOUND || (function != COUNT && !statistic->column_name) ||
        !parse_format(statistic, format))
        return fail_usage(err,
                          "--stat takes count, or count, sum, share, mean, sd, min, median or max "
                          "of a column, as in f1=mean(value):.3f, not '%s'",
                          text);
    statistic->function = (enum function)function;
    return 0;
}

static void accumulate(struct accumulator *seen, double value, bool keep_value)
{
    if (keep_value) {
        RESERVE(seen->values, seen->capacity, seen->count + 1);
        seen->values[seen->count] = value;
    }
    seen->minimum = seen->count ? fmin(seen->minimum, value) : value;
    seen->maximum = seen->count ? fmax(seen->maximum, value) : value;
    seen->sum += value;
    double deviation = value - seen->mean;
    seen->mean += deviation / (double)++seen->count;
    seen->squared_deviations += deviation * (value - seen->mean);
}

static double result_of(const struct statistic *statistic, const struct accumulator *seen)
{
    double count = (double)seen->count;
    switch (statistic->function) {
    case COUNT:
        return count;
    case SUM:
        return seen->sum;
    case SHARE:
        return seen->sum / statistic->total;
    case MEAN:
        return seen->sum / count;
    case SD:
        return count > 0 ? sqrt(seen->squared_deviations / fmax(count - 1, 1)) : NAN;
    case MINIMUM:
        return count > 0 ? seen->minimum : NAN;
    case MEDIAN:
        return median(seen->values, seen->count, MEDIAN_MEAN);
    case MAXIMUM:
        return count > 0 ? seen->maximum : NAN;
    }
    return NAN;
}

/* Returns the group of `stage->key`, which it adds if it is new. */
static struct group *find_group(struct group_statistics *stage)
{
    stage->key_text.length = 0;
    for (size_t i = 0; i < stage->by->count; i++) {
        /* Each value follows its length, so that no two keys have the same text. */
        const char *value = text_or(stage->key[i].text, "");
        char length[NUMBER_TEXT_BYTES];
        buf_add(&stage->key_text, length, format_count(strlen(value), length));
        buf_add_char(&stage->key_text, ':');
        buf_add_text(&stage->key_text, value);
    }
    size_t number = names_add(&stage->key_texts, buf_text(&stage->key_text));
    if (number == stage->group_count) {
        RESERVE(stage->groups, stage->group_capacity, number + 1);
        stage->groups[stage->group_count++] =
            (struct group){fields_clone(stage->key, stage->by->count),
                           NEW(struct accumulator, stage->statistic_count)};
    }
    return &stage->groups[number];
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct group_statistics *stage = (struct group_statistics *)sink;
    schema_assign(&stage->in, schema);
    for (size_t i = 0; i < stage->by->count; i++)
        if (!(stage->by_columns[i] = scalar_column(schema, stage->by->items[i], "--by", err)))
            return -1;
    for (size_t i = 0; i < stage->statistic_count; i++) {
        struct statistic *statistic = &stage->statistics[i];
        if (statistic->column_name &&
            !(statistic->column = scalar_column(schema, statistic->column_name, "--stat", err)))
            return -1;
    }
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct group_statistics *stage = (struct group_statistics *)sink;
    for (size_t i = 0; i < stage->by->count; i++)
        stage->key[i] =
            (struct field){column_text(row, stage->by_columns[i], stage->key_digits[i]), NAN};
    struct group *group = find_group(stage);
    for (size_t i = 0; i < stage->statistic_count; i++) {
        struct statistic *statistic = &stage->statistics[i];
        char digits[NUMBER_TEXT_BYTES];
        double value;
        if (statistic->function == COUNT)
            value = !statistic->column || column_text(row, statistic->column, digits) ? 1 : NAN;
        else if (column_number(row, statistic->column, &value, err) < 0)
            return -1;
        if (isnan(value))
            continue;
        accumulate(&group->accumulators[i], value, statistic->function == MEDIAN);
        statistic->total += value;
    }
    return 0;
}

/* Returns NULL for an undefined result. */
static char *format_result(const struct statistic *statistic, double result)
{
    return isnan(result)             ? NULL
           : statistic->style == 'f' ? mem_format("%.*f", statistic->precision, result)
                                     : mem_format("%.*g", statistic->precision, result);
}

static void write_group(const struct group_statistics *stage, const struct group *group,
                        struct table_builder *table)
{
    char **texts = NEW(char *, stage->statistic_count);
    for (size_t i = 0; i < stage->by->count; i++)
        table_put_text(table, group->key[i].text);
    for (size_t i = 0; i < stage->statistic_count; i++) {
        const struct statistic *statistic = &stage->statistics[i];
        double result = result_of(statistic, &group->accumulators[i]);
        if (statistic->style)
            table_put_text(table, texts[i] = format_result(statistic, result));
        else
            table_put_number(table, result);
    }
    for (size_t i = 0; i < stage->statistic_count; i++)
        free(texts[i]);
    free(texts);
}

static int finish(struct sink *sink, struct error *err)
{
    struct group_statistics *stage = (struct group_statistics *)sink;
    struct table_builder table = {.out = stage->next};
    table_begin(&table);
    for (size_t i = 0; i < stage->by->count; i++) {
        bool is_key = stage->by_columns[i] && stage->by_columns[i]->role == ROLE_KEY;
        (is_key ? table_add_key : table_add_text)(&table, stage->by->items[i]);
    }
    for (size_t i = 0; i < stage->statistic_count; i++) {
        const struct statistic *statistic = &stage->statistics[i];
        (statistic->style ? table_add_text : table_add_number)(&table, statistic->name);
    }
    for (size_t i = 0; i < stage->group_count; i++)
        write_group(stage, &stage->groups[i], &table);
    return table_end(&table, err);
}

static void release(struct sink *sink)
{
    struct group_statistics *stage = (struct group_statistics *)sink;
    for (size_t i = 0; i < stage->group_count; i++) {
        for (size_t k = 0; k < stage->statistic_count; k++)
            free(stage->groups[i].accumulators[k].values);
        free(stage->groups[i].accumulators);
        free(stage->groups[i].key);
    }
    for (size_t i = 0; i < stage->statistic_count; i++) {
        free(stage->statistics[i].name);
        free(stage->statistics[i].column_name);
    }
    free(stage->groups);
    free(stage->statistics);
    free(stage->by_columns);
    free(stage->key);
    free(stage->key_digits);
    buf_free(&stage->key_text);
    names_free(&stage->key_texts);
    schema_release(stage->in);
    free(stage);
}

struct sink *group_statistics_new(const struct group_options *options, struct sink *next,
                                  struct error *err)
{
    struct group_statistics *stage = NEW(struct group_statistics, 1);
    *stage = (struct group_statistics){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .next = next,
        .by = &options->by,
        .statistics = NEW(struct statistic, options->statistics.count),
        .statistic_count = options->statistics.count,
        .by_columns = NEW(const struct column *, options->by.count),
        .key = NEW(struct field, options->by.count),
        .key_digits = mem_zeroed(options->by.count, NUMBER_TEXT_BYTES),
    };
    for (size_t i = 0; i < stage->statistic_count; i++) {
        if (parse_statistic(&stage->statistics[i], options->statistics.items[i], err) < 0) {
            release(&stage->sink);
            return NULL;
        }
    }
    if (options->by.count == 0)
        find_group(stage);
    return &stage->sink;
}
