#include "label/labels.h"

#include "base/limits.h"
#include "base/note.h"
#include "base/quantile.h"
#include "base/sort.h"
#include "format/slurm.h"
#include "frame/normal_class.h"
#include "frame/prediction.h"
#include "series/series_table.h"
#include "stream/reader.h"
#include "text/timestamp.h"

struct label_row {
    double start, end;
    struct field *values;
    size_t value_count;
};

/* The rows for one node and job, either of which may be left open. Once indexed, the interval from
 * bounds[i] to bounds[i + 1] belongs to row owners[i] - 1, or to none if owners[i] is 0. */
struct group {
    size_t *rows, row_count, row_capacity;
    double *bounds;
    size_t *owners, bound_count;
    bool *matched; /* for each interval, whether a row of the input lay in it */
    size_t untimed_owner;
    bool matched_without_time;
};

struct labels {
    struct sink sink;
    const char *path;
    struct names keys;
    struct label_row *rows;
    size_t row_count, row_capacity;
    struct series_table groups;
    struct key_slots slots;
    bool gives_label; /* sacct's table gives only other keys */
    const char **agreed;
};

/* Returns whether the column gives rows a key. The columns of a prediction do not, so that
 * predictions saved as CSV and given a label column serve as a labels file. */
static bool is_given_key(const struct column *column)
{
    static const char *const others[] = {"node",  "job", COLUMN_PREDICTED, COLUMN_CONFIDENCE,
                                         "score", NULL};
    if (column->role != ROLE_KEY && strcmp(column->name, "job") == 0)
        return true;
    /* The columns of a labels file are read as keys, and probability_class passes over keys. */
    struct column as_value = {.name = column->name, .role = ROLE_VALUE};
    size_t member;
    /* The tools write p_CLASS in lower case, so a column such as P_state is the user's own. */
    bool is_probability = probability_class(&as_value, &member) && *column->name != 'P';
    return column->type == TYPE_TEXT && text_index(others, column->name) == NOT_FOUND &&
           !is_probability;
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct labels *labels = (struct labels *)sink;
    const struct column *job = schema_find(schema, "job");
    labels->slots = key_slots_of(schema);
    if (job && is_given_key(job))
        labels->slots.job = NOT_FOUND; /* the rows give the job, and are not chosen by it */
    labels->gives_label |= labels->slots.label != NOT_FOUND;
    if (labels->slots.label == NOT_FOUND && !(job && is_given_key(job)))
        return fail(
            err, "no column 'label'; a labels file has one, and any of node, job, start and end");
    for (size_t i = 0; i < schema->count; i++)
        if (is_given_key(&schema->columns[i]))
            names_add(&labels->keys, schema->columns[i].name);
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct labels *labels = (struct labels *)sink;
    const struct schema *schema = row->schema;
    struct scope scope = scope_of_label(row, labels->slots);
    double start = scope.start, end = scope.end;
    /* A `time` covers its instant, whereas equal `start` and `end` cover nothing. */
    if (start == end && isnan(row_time(row, labels->slots.start)))
        end = nextafter(start, INFINITY);
    if (end < start)
        return fail(err, "the span ends before it starts; swap or correct its times");
    struct series *series = series_table_touch(&labels->groups, scope.node, scope.job, 0, err);
    if (!series)
        return -1;
    struct group *group = series->state = series->state ? series->state : NEW(struct group, 1);
    RESERVE(group->rows, group->row_capacity, group->row_count + 1);
    group->rows[group->row_count++] = labels->row_count;

    size_t count = labels->keys.count;
    struct field *values = NEW(struct field, count);
    for (size_t i = 0; i < count; i++)
        values[i].text = row_text(row, schema_field(schema, labels->keys.items[i]));
    RESERVE(labels->rows, labels->row_capacity, labels->row_count + 1);
    labels->rows[labels->row_count++] =
        (struct label_row){isnan(start) ? -INFINITY : start, isnan(end) ? INFINITY : end,
                           fields_clone(values, count), count};
    free(values);
    return 0;
}

/* Returns the first interval from `at` on that has no owner yet. `skips` is a union-find forest. */
static size_t next_unowned(size_t *skips, size_t at)
{
    for (; skips[at] != at; at = skips[at])
        skips[at] = skips[skips[at]];
    return at;
}

static void index_group(struct group *group, const struct label_row *rows)
{
    size_t count = group->bound_count = 2 * group->row_count;
    group->bounds = NEW(double, count);
    group->owners = NEW(size_t, count);
    group->matched = NEW(bool, count);
    size_t *skips = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        group->bounds[i] = i % 2 ? rows[group->rows[i / 2]].end : rows[group->rows[i / 2]].start;
        skips[i] = i;
    }
    qsort(group->bounds, count, sizeof(double), compare_doubles);
    for (size_t i = group->row_count; i-- > 0;) {
        const struct label_row *row = &rows[group->rows[i]];
        size_t at = count_below(group->bounds, count, row->start),
               end = count_below(group->bounds, count, row->end);
        while ((at = next_unowned(skips, at)) < end) {
            group->owners[at] = group->rows[i] + 1;
            skips[at] = at + 1;
        }
        if (isinf(row->start) && isinf(row->end) && !group->untimed_owner)
            group->untimed_owner = group->rows[i] + 1;
    }
    free(skips);
}

static void group_free(void *state)
{
    struct group *group = state;
    free(group->rows);
    free(group->bounds);
    free(group->owners);
    free(group->matched);
    free(group);
}

struct labels *labels_load(const char *path, struct error *err)
{
    static const struct read_options as_text = {.csv.all_text = true};
    struct labels *labels = NEW(struct labels, 1);
    labels->sink = (struct sink){.header = take_header, .row = take_row};
    labels->path = path;
    names_add(&labels->keys, "label");
    struct sink *translator = slurm_labels_new(&labels->sink);
    int status = read_file_into(path, &as_text, translator, err);
    sink_free(translator);
    if (status < 0) {
        labels_free(labels);
        return NULL;
    }
    for (struct series *series = labels->groups.oldest; series; series = series->newer)
        index_group(series->state, labels->rows);
    labels->agreed = NEW(const char *, labels->keys.count);
    return labels;
}

void labels_free(struct labels *labels)
{
    if (!labels)
        return;
    for (size_t i = 0; i < labels->row_count; i++)
        free(labels->rows[i].values);
    free(labels->rows);
    free(labels->agreed);
    series_table_free(&labels->groups, group_free);
    names_free(&labels->keys);
    free(labels);
}

const struct names *labels_keys(const struct labels *labels)
{
    return &labels->keys;
}

void labels_list_classes(const struct labels *labels, struct names *classes)
{
    for (size_t i = 0; i < labels->row_count; i++) {
        const char *label = labels->rows[i].values[0].text;
        if (label && *label && !same_text(label, LABEL_SKIP))
            names_add(classes, label);
    }
}

double labels_shortest_fault(const struct labels *labels)
{
    struct names classes = {0};
    labels_list_classes(labels, &classes);
    size_t normal = normal_class_among(&classes, NULL, NULL);
    double *lengths = NEW(double, labels->row_count + 1), shortest = INFINITY;
    for (size_t class = 0; class < min_size(classes.count, MAX_CLASSES); class ++) {
        size_t count = 0;
        for (const struct label_row *row = labels->rows; row < labels->rows + labels->row_count;
             row++)
            if (class != normal && row->end > nextafter(row->start, INFINITY) &&
                same_text(row->values[0].text, classes.items[class]))
                lengths[count++] = row->end - row->start;
        shortest = fmin(shortest, median(lengths, count, MEDIAN_HIGH));
    }
    free(lengths);
    names_free(&classes);
    return isfinite(shortest) ? shortest : 0;
}

size_t labels_row_count(const struct labels *labels)
{
    return labels->row_count;
}

/* Returns the owner at `time`, and lowers `until` to the time at which that may change. */
static size_t owner_at(struct group *group, double time, double *until)
{
    group->matched_without_time |= isnan(time);
    if (isnan(time))
        return group->untimed_owner;
    size_t passed = count_below(group->bounds, group->bound_count, nextafter(time, INFINITY));
    if (passed < group->bound_count)
        *until = fmin(*until, group->bounds[passed]);
    if (passed)
        group->matched[passed - 1] = true;
    return passed ? group->owners[passed - 1] : 0;
}

/* Counts the group's rows that matched no input, and lowers `first` to the earliest of them. */
static size_t count_unmatched(const struct group *group, const struct label_row *rows,
                              size_t *first)
{
    size_t *matched_before = NEW(size_t, group->bound_count + 1), unmatched = 0;
    for (size_t i = 0; i < group->bound_count; i++)
        matched_before[i + 1] = matched_before[i] + group->matched[i];
    for (size_t i = 0; i < group->row_count; i++) {
        const struct label_row *row = &rows[group->rows[i]];
        if (matched_before[count_below(group->bounds, group->bound_count, row->start)] <
                matched_before[count_below(group->bounds, group->bound_count, row->end)] ||
            (group->matched_without_time && isinf(row->start) && isinf(row->end)))
            continue;
        unmatched++;
        *first = min_size(*first, group->rows[i]);
    }
    free(matched_before);
    return unmatched;
}

void labels_report_unmatched(const struct labels *labels)
{
    size_t unmatched = 0, first = NOT_FOUND;
    const struct series *owner = NULL;
    for (const struct series *series = labels->groups.oldest; series; series = series->newer) {
        size_t before = first;
        unmatched += count_unmatched(series->state, labels->rows, &first);
        owner = first < before ? series : owner;
    }
    if (!owner || !labels->gives_label)
        return;
    const struct label_row *row = &labels->rows[first];
    char start[TIME_TEXT_BYTES];
    note("%s: %zu of its %zu rows matched nothing, the first being row %zu (node %s, job %s, start "
         "%s)",
         labels->path, unmatched, labels->row_count, first + 1, text_or(owner->node, "any"),
         text_or(owner->job, "any"), isinf(row->start) ? "any" : format_time(row->start, start));
}

enum { SCOPE_GROUPS = 4 };

static void find_groups(const struct labels *labels, const char *node, const char *job,
                        const struct series *groups[SCOPE_GROUPS])
{
    for (size_t i = 0; i < SCOPE_GROUPS; i++)
        groups[i] = series_table_find(&labels->groups, i & 2 ? NULL : node, i & 1 ? NULL : job);
}

/* Returns the last row that covers the instant, or NULL, and the time until which that holds. */
static const struct label_row *row_at(const struct labels *labels,
                                      const struct series *groups[SCOPE_GROUPS], double time,
                                      double *until)
{
    size_t owner = 0;
    *until = INFINITY;
    for (size_t i = 0; i < SCOPE_GROUPS; i++)
        owner = max_size(owner, groups[i] ? owner_at(groups[i]->state, time, until) : 0);
    return owner ? &labels->rows[owner - 1] : NULL;
}

/* The first pass is Boyer and Moore's majority vote, and the second checks its candidate. */
const char *labels_most_of(struct labels *labels, const struct scope *scope)
{
    const struct series *groups[SCOPE_GROUPS];
    find_groups(labels, scope->node, scope->job, groups);
    double lead = 0, covered = 0, until;
    const struct label_row *first = row_at(labels, groups, scope->start, &until);
    const char *candidate = first ? first->values[0].text : NULL;
    if (!(scope->end > scope->start))
        return candidate;
    for (int pass = 0; pass < 2; pass++) {
        double time = scope->start;
        while (time < scope->end) {
            const struct label_row *row = row_at(labels, groups, time, &until);
            const char *label = row ? row->values[0].text : NULL;
            double length = fmin(until, scope->end) - time;
            if (pass == 0 && (lead += same_text(label, candidate) ? length : -length) < 0) {
                candidate = label;
                lead = -lead;
            }
            covered += pass == 1 && same_text(label, candidate) ? length : 0;
            time = until;
        }
    }
    return 2 * covered > scope->end - scope->start ? candidate : NULL;
}

bool labels_look_up(struct labels *labels, const char *node, const char *job, double start,
                    double end, const char **values)
{
    const struct series *groups[SCOPE_GROUPS];
    find_groups(labels, node, job, groups);
    bool covered = false, first = true;
    for (double time = start; first || time < end; first = false) {
        double until;
        const struct label_row *row = row_at(labels, groups, time, &until);
        for (size_t i = 0; i < labels->keys.count; i++) {
            bool given = row && (i > 0 || labels->gives_label);
            const char *value = !given                 ? values[i]
                                : i < row->value_count ? row->values[i].text
                                                       : NULL;
            labels->agreed[i] = first || same_text(value, labels->agreed[i]) ? value : NULL;
        }
        covered = covered || row;
        time = until;
    }
    memcpy(values, labels->agreed, labels->keys.count * sizeof *values);
    return covered;
}
