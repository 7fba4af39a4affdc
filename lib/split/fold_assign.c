#include "split/fold_assign.h"

#include <math.h>

#include "base/mem.h"

struct unit {
    struct split_entry *entries;
    size_t count;
    double start;
};

static int compare_rows(const void *a, const void *b)
{
    return ORDER(((const struct split_entry *)a)->row, ((const struct split_entry *)b)->row);
}

static int compare_subsets(const void *a, const void *b)
{
    return ORDER(((const struct split_entry *)a)->subset, ((const struct split_entry *)b)->subset);
}

static int compare_units(const void *a, const void *b)
{
    return ORDER(((const struct split_entry *)a)->unit, ((const struct split_entry *)b)->unit)
               ?: compare_rows(a, b);
}

static int compare_starts(const void *a, const void *b)
{
    const struct unit *x = a, *y = b;
    return ORDER(x->start, y->start) ?: compare_rows(x->entries, y->entries);
}

static void sort_entries(struct split_entry *entries, size_t count,
                         int (*compare)(const void *, const void *))
{
    if (count)
        qsort(entries, count, sizeof *entries, compare);
}

void sort_by_subset(struct split_entry *entries, size_t count)
{
    sort_entries(entries, count, compare_subsets);
}

void sort_by_row(struct split_entry *entries, size_t count)
{
    sort_entries(entries, count, compare_rows);
}

/* Returns the units in the order of their hashes, which shuffles them. */
static struct unit *find_units(struct split_entry *entries, size_t count, size_t *unit_count)
{
    struct unit *units = NEW(struct unit, count);
    size_t found = 0;
    sort_entries(entries, count, compare_units);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || entries[i].unit != entries[i - 1].unit)
            units[found++] = (struct unit){entries + i, 0, INFINITY};
        units[found - 1].count++;
        units[found - 1].start = fmin(units[found - 1].start, entries[i].start);
    }
    *unit_count = found;
    return units;
}

static void assign_unit(const struct unit *unit, size_t part)
{
    for (size_t i = 0; i < unit->count; i++)
        unit->entries[i].part = (uint32_t)part;
}

static void fill_empty_parts(const struct unit *units, size_t unit_count, size_t part_count)
{
    size_t *counts = NEW(size_t, part_count);
    for (size_t i = 0; i < unit_count; i++)
        counts[units[i].entries->part]++;
    for (size_t part = 0; part < part_count; part++) {
        for (size_t i = unit_count; counts[part] == 0 && i-- > 0;) {
            if (counts[units[i].entries->part] < 2)
                continue;
            counts[units[i].entries->part]--;
            counts[part]++;
            assign_unit(&units[i], part);
        }
    }
    free(counts);
}

/* Uses Sainte-Laguë's method: a unit goes to the part that, with half of the unit added, has the
 * smallest fraction of its quota. Rows of rare strata weigh more, and the parts' sizes break near
 * ties. */
size_t assign_stratified(struct split_entry *entries, size_t count, size_t strata,
                         struct parts parts)
{
    const double size_weight = 1e-6;
    size_t unit_count;
    struct unit *units = find_units(entries, count, &unit_count);
    double *totals = NEW(double, strata), *unit_counts = NEW(double, strata);
    double *counts = NEW(double, (parts.count * strata)), *sizes = NEW(double, parts.count);
    for (size_t i = 0; i < count; i++)
        totals[entries[i].stratum]++;
    for (const struct unit *unit = units; unit < units + unit_count; unit++) {
        const struct split_entry *first = unit->entries, *end = first + unit->count;
        for (const struct split_entry *entry = first; entry < end; entry++)
            unit_counts[entry->stratum]++;
        size_t best = 0;
        double min_fullness = INFINITY;
        for (size_t part = 0; part < parts.count; part++) {
            double fullness = size_weight * sizes[part] / (double)count / (double)count;
            for (const struct split_entry *entry = first; entry < end; entry++)
                fullness +=
                    (counts[part * strata + entry->stratum] + unit_counts[entry->stratum] / 2) /
                    (totals[entry->stratum] * totals[entry->stratum]);
            if (fullness / parts.shares[part] < min_fullness) {
                min_fullness = fullness / parts.shares[part];
                best = part;
            }
        }
        assign_unit(unit, best);
        sizes[best] += (double)unit->count;
        for (const struct split_entry *entry = first; entry < end; entry++) {
            counts[best * strata + entry->stratum]++;
            unit_counts[entry->stratum] = 0;
        }
    }
    fill_empty_parts(units, unit_count, parts.count);
    free(units);
    free(totals);
    free(unit_counts);
    free(counts);
    free(sizes);
    return unit_count;
}

size_t assign_by_time(struct split_entry *entries, size_t count, struct parts parts)
{
    size_t unit_count, part = 0, assigned = 0;
    struct unit *units = find_units(entries, count, &unit_count);
    qsort(units, unit_count, sizeof *units, compare_starts);
    double target_size = parts.shares[0] * (double)count;
    for (size_t i = 0; i < unit_count; i++) {
        size_t later_parts = parts.count - 1 - part;
        bool full = (double)assigned + (double)units[i].count / 2 > target_size;
        if (i > 0 && later_parts && (full || unit_count - i <= later_parts))
            target_size += parts.shares[++part] * (double)count;
        assign_unit(&units[i], part);
        assigned += units[i].count;
    }
    free(units);
    return unit_count;
}

size_t discard_overlaps(struct split_entry *entries, size_t count)
{
    size_t part_count = 0, discarded = 0;
    for (size_t i = 0; i < count; i++)
        part_count = max_size(part_count, entries[i].part + 1);
    double *starts = NEW(double, part_count + 1);
    for (size_t part = 0; part <= part_count; part++)
        starts[part] = INFINITY;
    for (size_t i = 0; i < count; i++)
        starts[entries[i].part] = fmin(starts[entries[i].part], entries[i].start);
    for (size_t i = 0; i < count; i++) {
        if (entries[i].end > starts[entries[i].part + 1]) {
            entries[i].part = NO_PART;
            discarded++;
        }
    }
    free(starts);
    return discarded;
}

size_t undersample_anomalies(struct split_entry *entries, size_t count, size_t classes,
                             uint32_t part, double share)
{
    double *quotas = NEW(double, classes), anomalous = 0, before = 0;
    for (size_t i = 0; i < count; i++) {
        quotas[entries[i].class_id] += entries[i].part == part;
        anomalous += entries[i].part == part && entries[i].class_id >= FIRST_ANOMALY;
    }
    double allowed = fmin(anomalous, floor(quotas[CLASS_NORMAL] * share / (1 - share) + 1e-9));
    for (size_t i = FIRST_ANOMALY; i < classes && anomalous > 0; i++) {
        double after = before + quotas[i];
        quotas[i] =
            fmax(1, round(after * allowed / anomalous) - round(before * allowed / anomalous));
        before = after;
    }
    size_t removed = 0;
    sort_entries(entries, count, compare_units);
    for (size_t i = 0; i < count; i++) {
        if (entries[i].part == part && quotas[entries[i].class_id]-- < 1) {
            entries[i].part = NO_PART;
            removed++;
        }
    }
    free(quotas);
    return removed;
}
