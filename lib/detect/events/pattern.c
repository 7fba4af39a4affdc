#include "detect/events/pattern.h"

#include <ctype.h>

#include "text/escape.h"
#include "text/number.h"
#include "text/units.h"

enum { LONGEST_NAME = 15, LONGEST_WORD = 255 };

struct matcher {
    const char *message;
    struct captures *captures;
};

/* `literal_end` is where the latest literal text ended in the message. */
static bool match(const struct matcher *matcher, const char *pattern, const char *at,
                  const char *literal_end);

/* The pattern starts after the "<". */
static bool match_choice(const struct matcher *matcher, const char *pattern, bool consumes,
                         const char *at, const char *literal_end)
{
    for (const char *choice = pattern;; choice++) {
        const char *end = at;
        for (; *choice != '|' && *choice != '>' && *choice == *end; choice++)
            end++;
        if ((*choice == '|' || *choice == '>') &&
            match(matcher, strchr(choice, '>') + 1, consumes ? end : at,
                  end > at ? end : literal_end))
            return true;
        while (*choice != '|' && *choice != '>')
            choice++;
        if (*choice == '>')
            return false;
    }
}

/* Matches the rest of the pattern after a field that covers `at` to `end`, and captures it. */
static bool match_after(const struct matcher *matcher, const char *field, const char *at,
                        const char *end, const char *literal_end)
{
    if ((field[1] != *end && field[1] && !strchr("%<$", field[1])) ||
        !match(matcher, field + 1, end, literal_end))
        return false;
    if (*field >= 'a' && *field <= 'z')
        matcher->captures->of_letter[*field - 'a'] = (struct capture){at, (size_t)(end - at)};
    return true;
}

static const char *after_hex(const char *at)
{
    while (isxdigit((unsigned char)*at))
        at++;
    return at;
}

static const char *after_pci_address(const char *at)
{
    const char *bus = after_hex(at);
    if (bus - at < 4 || *bus != ':' || after_hex(bus + 1) != bus + 3 || bus[3] != ':')
        return at;
    return after_hex(bus + 4) == bus + 6 ? bus + 6 : at;
}

/* dmesg writes an unprintable byte as \x1b, and syslog as #033. */
static const char *after_logged_byte(const char *at)
{
    bool escaped = (at[0] == '\\' && at[1] == 'x' && after_hex(at + 2) >= at + 4) ||
                   (at[0] == '#' && is_digit(at[1]) && is_digit(at[2]) && is_digit(at[3]));
    return at + (escaped ? 4 : 1);
}

/* The longest name is the true one, as a shorter one would leave a part of it to pass for the
 * kernel's words. */
static bool match_name(const struct matcher *matcher, const char *field, const char *at,
                       const char *literal_end)
{
    const char *ends[LONGEST_NAME + 1] = {at};
    size_t count = 1;
    for (; count <= LONGEST_NAME && *ends[count - 1]; count++)
        ends[count] = after_logged_byte(ends[count - 1]);
    while (count-- > 0)
        if (match_after(matcher, field, at, ends[count], literal_end))
            return true;
    return false;
}

/* The field starts after the "%". */
static bool match_field(const struct matcher *matcher, const char *field, const char *at,
                        const char *literal_end)
{
    const char *end = at;
    switch (*field) {
    case '<':
        return match_choice(matcher, field + 1, false, at, literal_end);
    case 'c':
        return match_name(matcher, field, at, literal_end);
    case 'd':
    case 'w':
    case '_':
        while (*end && *end != ' ' && end - at < LONGEST_WORD)
            if (++end, (*end == field[1] || field[1] == '<') &&
                           match_after(matcher, field, at, end, literal_end))
                return true;
        return false;
    case 't':
    case '*':
        for (end += field[1] ? 0 : strlen(at); !match_after(matcher, field, at, end, literal_end);)
            if (!*end++)
                return false;
        return true;
    case ')':
        end = strchr(at, ')');
        return end && match(matcher, field + 1, end + 1, literal_end);
    case 'a':
        end = after_pci_address(at);
        break;
    case 'x':
        end = after_hex(at);
        break;
    default:
        while (is_digit(*end))
            end++;
    }
    return end > at && match_after(matcher, field, at, end, literal_end);
}

static bool match(const struct matcher *matcher, const char *pattern, const char *at,
                  const char *literal_end)
{
    for (;; pattern++, literal_end = ++at) {
        if (*pattern == '%')
            return match_field(matcher, pattern + 1, at, literal_end);
        if (*pattern == '<')
            return match_choice(matcher, pattern + 1, true, at, literal_end);
        if (*pattern == '$')
            return !*at;
        /* A space after a name is no proof, as the kernel's own words often start with one. */
        if (!*pattern)
            return literal_end - matcher->message > LONGEST_NAME + 1 || !*literal_end;
        if (*pattern != *at)
            return false;
    }
}

/* Returns where the pattern goes on after one field, choice or character, or NULL if that is bad.
 */
static const char *after_element(const char *at)
{
    if (*at == '<' || (*at == '%' && at[1] == '<'))
        return (at = strchr(at, '>')) ? at + 1 : NULL;
    if (*at == '%')
        return at[1] && strchr(")cadw_t*pnkbs#x", at[1]) ? at + 2 : NULL;
    return *at == '$' && at[1] ? NULL : at + 1;
}

int pattern_check(const char *pattern, struct error *err)
{
    /* Each of these multiplies the time that a match may take. */
    enum { MOST_TEXTS = 3, MOST_CHOICES = 12 };
    size_t texts = 0, choices = 0;
    for (const char *at = pattern, *next; *at; at = next) {
        if (!(next = after_element(at)))
            return fail(err, "the pattern has no meaning from '%.20s' on; see vitals-rules(5)", at);
        texts += *at == '%' && strchr("t*", at[1]);
        choices += next > at + 1;
    }
    return texts > MOST_TEXTS || choices > MOST_CHOICES
               ? fail(err, "the pattern has more than %d of %%t and %%*, or %d fields in all",
                      MOST_TEXTS, MOST_CHOICES)
               : 0;
}

int template_check(const char *template, const char *pattern, struct error *err)
{
    for (const char *field; (field = strchr(template, '%')); template = field + 2) {
        int letter = field[1] == '+' ? 'n' : field[1];
        const char *at = pattern;
        while (*at && !(*at == '%' && at[1] == letter))
            at = after_element(at);
        if (!*at || letter < 'a' || letter > 'z')
            return fail(err, "the message's pattern captures no '%.2s'", field);
    }
    return 0;
}

bool pattern_match(const char *pattern, const char *message, struct captures *captures)
{
    return match(&(struct matcher){message, captures}, pattern, message, message);
}

bool pattern_may_start_with(const char *pattern, char first)
{
    if (*pattern != '<')
        return *pattern == '%' || *pattern == first;
    for (; *pattern != '>'; pattern += strcspn(pattern, "|>")) {
        bool is_empty = *++pattern == '|' || *pattern == '>';
        if (is_empty ? pattern_may_start_with(strchr(pattern, '>') + 1, first) : *pattern == first)
            return true;
    }
    return false;
}

char *pattern_needle(const char *pattern)
{
    struct capture longest = {pattern, 0};
    while (*pattern) {
        size_t length = strcspn(pattern, "%<$");
        if (length > longest.length)
            longest = (struct capture){pattern, length};
        pattern += length;
        pattern += *pattern == '%';
        if (*pattern)
            pattern = *pattern == '<' ? strchr(pattern, '>') + 1 : pattern + 1;
    }
    return mem_text(longest.text, longest.length);
}

void pattern_fill(struct buf *to, const char *template, const struct captures *captures)
{
    for (const char *field; (field = strchr(template, '%')); template = field + 2) {
        buf_add(to, template, (size_t)(field - template));
        struct capture capture =
            field[1] == '+' ? captured(captures, 'n') : captured(captures, field[1]);
        if (field[1] == '+')
            buf_add_text(to, strtod(capture.text, NULL) == 1 ? "" : "s");
        else if (field[1] == 'b')
            add_rounded_bytes(to, 1024 * strtod(capture.text, NULL));
        else if (field[1] == 's')
            add_rounded_duration(to, strtod(capture.text, NULL));
        else
            add_as_utf8(to, capture.text, capture.length);
    }
    buf_add_text(to, template);
}
