#include "text/node_list.h"

#include "base/bounds.h"
#include "base/mem.h"
#include "text/number.h"

enum { MOST_DIGITS = 9, MOST_BRACKETS = 8 };

static bool take_number(const char **at, unsigned *number, int *width)
{
    for (*number = 0, *width = 0; is_digit(**at) && *width < MOST_DIGITS; ++*width)
        *number = *number * 10 + (unsigned)(*(*at)++ - '0');
    return *width > 0;
}

/* Takes the names from `budget`. With no `nodes` it only counts, and so can refuse at once. */
static bool expand(const char *pattern, unsigned depth, double *budget, struct names *nodes)
{
    const char *open = strchr(pattern, '['), *close = strchr(pattern, ']');
    if (!open) {
        if (nodes && *pattern)
            names_add(nodes, pattern);
        return !close && --*budget >= 0;
    }
    if (!close || close < open || depth == MOST_BRACKETS)
        return false;
    for (const char *at = open; at < close;) {
        unsigned first, last;
        int width, last_width;
        at++;
        if (!take_number(&at, &first, &width))
            return false;
        last = first;
        if (*at == '-' && (at++, !take_number(&at, &last, &last_width)))
            return false;
        if (last < first || last - first > *budget || (*at != ',' && at != close))
            return false;
        for (bool valid = true; first <= last; first++) {
            char *name =
                mem_format("%.*s%0*u%s", (int)(open - pattern), pattern, width, first, close + 1);
            valid = expand(name, depth + 1, budget, nodes);
            free(name);
            if (!valid)
                return false;
        }
    }
    return true;
}

int expand_node_list(const char *list, struct names *nodes, struct error *err)
{
    double budget = MAX_SERIES;
    for (const char *start = list, *end; *start; start = end + (*end == ',')) {
        bool inside = false;
        for (end = start; *end && (inside || *end != ','); end++)
            inside = *end == '[' || (inside && *end != ']');
        char *pattern = mem_text(start, (size_t)(end - start));
        bool valid = expand(pattern, 0, &budget, nodes);
        free(pattern);
        if (!valid)
            return fail(err, "'%.60s' is not a list of up to %d nodes; write it as n[01-03,07]",
                        list, MAX_SERIES);
    }
    return 0;
}
