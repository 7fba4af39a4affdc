#include "signal/pattern.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct slice {
    const char *start, *end;
};

struct capture {
    char *text;
    size_t size;
    bool in_any_case;
};

static unsigned char folded(char c)
{
    return (unsigned char)tolower((unsigned char)c);
}

static bool is_same(char a, char b, bool in_any_case)
{
    return a == b || (in_any_case && folded(a) == folded(b));
}

const char *metric_source(const char *column)
{
    const char *source = NULL, *brace = strrchr(column, '}');
    for (const char *at = brace ? brace : column; (at = strstr(at, "::")); at += 2)
        source = at;
    return source ? source : strchr(column, '\0');
}

const char *metric_end(const char *column)
{
    const char *labels = column + strcspn(column, "{"), *source = metric_source(column);
    return source < labels ? source : labels;
}

bool metric_key(const char *name, char key[METRIC_KEY_BYTES])
{
    size_t length = strcspn(name, "{");
    const char *colon = memrchr(name, ':', length), *start = colon ? colon + 1 : name;
    length = strcspn(start, "{#");
    if (length >= METRIC_KEY_BYTES)
        return false;
    for (size_t i = 0; i < length; i++)
        key[i] = (char)folded(start[i]);
    key[length] = '\0';
    return true;
}

/* Returns how many bytes at the start of the text a literal or `$` takes, or 0 if it does not fit.
 */
static size_t bytes_taken(char symbol, struct slice text, bool in_any_case)
{
    if (symbol != '$')
        return text.start < text.end && is_same(*text.start, symbol, in_any_case);
    const char *at = text.start;
    while (at < text.end && *at >= '0' && *at <= '9')
        at++;
    return (size_t)(at - text.start);
}

static void add_to_device(struct capture *device, struct slice part)
{
    size_t used = strlen(device->text);
    snprintf(device->text + used, device->size - used, "%s%.*s", used ? "/" : "",
             (int)(part.end - part.start), part.start);
}

static bool slice_matches(struct slice pattern, struct slice text, struct capture *device)
{
    for (; pattern.start < pattern.end && *pattern.start != '*' && *pattern.start != '@';
         pattern.start++) {
        size_t taken = bytes_taken(*pattern.start, text, device->in_any_case);
        if (taken == 0)
            return false;
        text.start += taken;
    }
    if (pattern.start == pattern.end)
        return text.start == text.end;
    bool captures = *pattern.start++ == '@';
    const char *shortest = text.start + captures, *longest = text.end;
    if (captures && pattern.start < pattern.end && *pattern.start == '$') {
        longest = text.start + bytes_taken(*pattern.start++, text, false);
        shortest = longest + (longest == text.start);
    }
    for (const char *rest = longest; rest >= shortest; rest--) {
        if (pattern.start < pattern.end && *pattern.start != '*' && *pattern.start != '$' &&
            !is_same(*rest, *pattern.start, device->in_any_case))
            continue;
        if (!slice_matches(pattern, (struct slice){rest, text.end}, device))
            continue;
        if (captures)
            add_to_device(device, (struct slice){text.start, rest});
        return true;
    }
    return false;
}

/* `at` is the brace or comma before a label. */
static struct slice label_after(const char *at)
{
    return (struct slice){at + 1, at + 1 + strcspn(at + 1, ",}")};
}

static bool has_label(struct slice wanted, const char *labels, struct capture *device)
{
    for (const char *at = labels; *at == '{' || *at == ','; at = label_after(at).end)
        if (slice_matches(wanted, label_after(at), device))
            return true;
    return false;
}

struct byte_pairs byte_pairs_of(const char *text, bool is_pattern)
{
    struct byte_pairs pairs = {{0}};
    const char *breaks = is_pattern ? WILDCARDS "{,}" : NULL;
    for (const char *at = text; at[0] && at[1]; at++) {
        if (breaks && (strchr(breaks, at[0]) || strchr(breaks, at[1])))
            continue;
        unsigned bit = (folded(at[0]) * 37U + folded(at[1])) % 128;
        pairs.bits[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    return pairs;
}

bool pattern_matches(const char *pattern, const char *name, bool in_any_case, char *device,
                     size_t size)
{
    struct capture capture = {device, size, in_any_case};
    const char *wanted = strchrnul(pattern, '{'), *labels = strchrnul(name, '{');
    *device = '\0';
    if (!slice_matches((struct slice){pattern, wanted}, (struct slice){name, labels}, &capture))
        return false;
    for (const char *at = wanted; *at == '{' || *at == ','; at = label_after(at).end)
        if (!has_label(label_after(at), labels, &capture))
            return false;
    return true;
}
