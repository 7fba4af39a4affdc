#include "text/hostlist.h"

#include <math.h>
#include <stdio.h>

#include "base/limits.h"
#include "text/number.h"

enum { MAX_DIGITS = 9, MAX_BRACKETS = 8, MAX_NAME_LENGTH = 255 };

struct range {
    unsigned first, last;
    int width;
};

static bool take_number(const char **at, unsigned *number, int *width)
{
    for (*number = 0, *width = 0; is_digit(**at) && *width < MAX_DIGITS; ++*width)
        *number = *number * 10 + (unsigned)(*(*at)++ - '0');
    return *width > 0;
}

/* Starts at the bracket or comma before a range, and stops at the one after it. */
static bool take_range(const char **at, struct range *range)
{
    int last_width;
    ++*at;
    if (!take_number(at, &range->first, &range->width))
        return false;
    range->last = range->first;
    if (**at == '-' && (++*at, !take_number(at, &range->last, &last_width)))
        return false;
    return range->last >= range->first && (**at == ',' || **at == ']');
}

/* Counts the names up to the next comma outside brackets, and stops there. Returns NaN if they are
 * invalid. */
static double count_names(const char **at)
{
    double names = 1;
    for (size_t brackets = 0, letters = 0; **at && **at != ','; ++*at) {
        if (**at == ']' || ++letters > MAX_NAME_LENGTH ||
            (**at == '[' && ++brackets > MAX_BRACKETS))
            return NAN;
        if (**at != '[')
            continue;
        double numbers = 0;
        for (struct range range; **at != ']'; numbers += range.last - range.first + 1)
            if (!take_range(at, &range))
                return NAN;
        names *= numbers;
    }
    return names;
}

/* Adds each name that consists of the prefix `name` and an expansion of the pattern, which must be
 * valid. */
static void expand(const char *pattern, struct buf *name, struct names *nodes)
{
    const char *at = pattern + strcspn(pattern, "[,");
    buf_add(name, pattern, (size_t)(at - pattern));
    size_t stem = name->length;
    if (*at != '[') {
        if (stem > 0)
            names_add(nodes, buf_text(name));
        return;
    }
    const char *rest = strchr(at, ']') + 1;
    for (struct range range; *at != ']' && take_range(&at, &range);) {
        for (unsigned number = range.first; number <= range.last; number++) {
            name->length = stem;
            name->length += (size_t)snprintf(buf_room(name, MAX_DIGITS + 1), MAX_DIGITS + 1, "%0*u",
                                             range.width, number);
            expand(rest, name, nodes);
        }
    }
}

size_t hostlist_count(const char *list)
{
    double count = 0;
    for (const char *at = list; *at && count <= MAX_SERIES; at += *at == ',')
        count += count_names(&at);
    return count <= MAX_SERIES ? (size_t)count : NOT_FOUND;
}

int hostlist_expand(const char *list, struct names *nodes, struct error *err)
{
    if (hostlist_count(list) == NOT_FOUND)
        return fail(err, "'%.60s' is not a list of up to %d nodes; write it as n[01-03,07]", list,
                    MAX_SERIES);
    struct buf name = {0};
    for (const char *at = list; *at; at += *at == ',') {
        name.length = 0;
        expand(at, &name, nodes);
        count_names(&at);
    }
    buf_free(&name);
    return 0;
}

/* A name, cut at its last number. */
struct host {
    const char *name, *suffix;
    int stem, width; /* the width is 0 if it has no number */
    unsigned number;
};

static struct host host_named(const char *name)
{
    const char *end = strchr(name, '\0'), *start;
    while (end > name && !is_digit(end[-1]))
        end--;
    for (start = end; start > name && is_digit(start[-1]) && end - start < MAX_DIGITS;)
        start--;
    struct host host = {name, name, (int)strlen(name), 0, 0};
    if (start < end) {
        host = (struct host){.name = name, .suffix = end, .stem = (int)(start - name)};
        take_number(&start, &host.number, &host.width);
    }
    return host;
}

static int compare_stems(const struct host *a, const struct host *b)
{
    if (a->stem == b->stem && a->width && b->width &&
        memcmp(a->name, b->name, (size_t)a->stem) == 0)
        return strcmp(a->suffix, b->suffix);
    char *left = mem_text(a->name, (size_t)a->stem), *right = mem_text(b->name, (size_t)b->stem);
    int order = strverscmp(left, right) ?: ORDER(a->width, b->width);
    free(left);
    free(right);
    return order;
}

static int by_stem_and_number(const void *left, const void *right)
{
    const struct host *a = left, *b = right;
    return compare_stems(a, b) ?: ORDER(a->width, b->width) ?: ORDER(a->number, b->number);
}

static bool follows(const struct host *first, const struct host *last, const struct host *next)
{
    return next->number == last->number + 1 &&
           next->width == snprintf(NULL, 0, "%0*u", first->width, next->number);
}

static void add_ranges(struct buf *to, const struct host *first, const struct host *end)
{
    buf_add(to, first->name, (size_t)first->stem);
    for (const struct host *start = first, *last; start < end; start = last + 1) {
        for (last = start; last + 1 < end && follows(start, last, last + 1);)
            last++;
        buf_add_format(to, "%c%0*u", start == first ? '[' : ',', start->width, start->number);
        if (last > start)
            buf_add_format(to, "-%0*u", start->width, last->number);
    }
    buf_add_format(to, "]%s", first->suffix);
}

void add_hostlist(struct buf *to, const char *const *names, size_t count)
{
    struct host *hosts = NEW(struct host, count + 1);
    for (size_t i = 0; i < count; i++)
        hosts[i] = host_named(names[i]);
    qsort(hosts, count, sizeof *hosts, by_stem_and_number);
    for (const struct host *first = hosts, *end; first < hosts + count; first = end) {
        for (end = first + 1; end < hosts + count && first->width && !compare_stems(first, end);)
            end++;
        buf_add_text(to, first > hosts ? "," : "");
        if (end == first + 1)
            buf_add_text(to, first->name);
        else
            add_ranges(to, first, end);
    }
    free(hosts);
}

void add_short_hostlist(struct buf *to, const struct names *names)
{
    enum { LONGEST = 100 };
    size_t start = to->length, shown = names->count;
    for (;; shown /= 2) {
        to->length = start;
        add_hostlist(to, (const char *const *)names->items, shown);
        if (to->length - start <= LONGEST || shown <= 1)
            break;
    }
    if (shown < names->count)
        buf_add_format(to, " and %zu more", names->count - shown);
}
