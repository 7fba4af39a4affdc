#include "detect/events/rule_index.h"

#include <limits.h>

#include "base/cstring.h"

/* The kernel's own messages are far shorter. The limit bounds the time that a match takes. */
enum { LONGEST_MESSAGE = 8192 };

struct rule_index {
    const struct messages *messages;
    char **needles;
    /* For each first byte met so far, the rules that could match, and then NOT_FOUND. */
    size_t *candidates[UCHAR_MAX + 1];
};

struct rule_index *rule_index_new(const struct messages *messages)
{
    struct rule_index *index = NEW(struct rule_index, 1);
    index->messages = messages;
    index->needles = NEW(char *, messages->count);
    return index;
}

void rule_index_free(struct rule_index *index)
{
    for (size_t i = 0; i < index->messages->count; i++)
        free(index->needles[i]);
    for (size_t i = 0; i < COUNT_OF(index->candidates); i++)
        free(index->candidates[i]);
    free(index->needles);
    free(index);
}

static size_t *list_candidates(struct rule_index *index, char first)
{
    size_t *candidates = NEW(size_t, index->messages->count + 1), count = 0;
    for (size_t i = 0; i < index->messages->count; i++) {
        if (!pattern_may_start_with(index->messages->items[i].pattern, first))
            continue;
        candidates[count++] = i;
        if (!index->needles[i])
            index->needles[i] = pattern_needle(index->messages->items[i].pattern);
    }
    candidates[count] = NOT_FOUND;
    return candidates;
}

const struct message *rule_index_find(struct rule_index *index, const char *message,
                                      struct captures *captures)
{
    if (strnlen(message, LONGEST_MESSAGE) == LONGEST_MESSAGE)
        return NULL;
    size_t **candidates = &index->candidates[(unsigned char)*message];
    if (!*candidates)
        *candidates = list_candidates(index, *message);
    for (const size_t *i = *candidates; *i != NOT_FOUND; i++)
        if (strstr(message, index->needles[*i]) &&
            pattern_match(index->messages->items[*i].pattern, message, captures))
            return &index->messages->items[*i];
    return NULL;
}
