#include "format/log_line.h"

#include <math.h>

#include "base/arith.h"
#include "text/number.h"
#include "text/shell_pattern.h"

enum { FIRST_USER_PRIORITY = 8 }; /* a priority is 8 times the facility, plus the level */

static const char digits[] = "0123456789";

/* Returns where the text goes on after this shape, or NULL. In a shape, 9 is a digit, _ is a digit
 * or a space, and a is any character but a space. */
static char *after_shape(char *text, const char *shape)
{
    for (; *shape; shape++, text++) {
        bool fits = *shape == '9'   ? is_digit(*text)
                    : *shape == '_' ? is_digit(*text) || *text == ' '
                    : *shape == 'a' ? *text && *text != ' '
                                    : *text == *shape;
        if (!fits)
            return NULL;
    }
    return text;
}

static char *after_space(char *text)
{
    return text + (*text == ' ');
}

/* Skips the <6> of dmesg -r, or the "kern  :info  : " of dmesg -x. Programs can write to the
 * kernel's buffer too, but never under the kernel's facility. */
static char *after_priority(char *text, bool *from_program)
{
    double priority;
    char *end = *text == '<' ? (char *)scan_plain_number(text + 1, &priority) : NULL;
    if (end && *end == '>') {
        *from_program = priority >= FIRST_USER_PRIORITY;
        return end + 1;
    }
    if (*text < 'a' || *text > 'z' || !(end = strchr(text, ':')) || end - text > 8)
        return text;
    end += 1 + strspn(end + 1, "abcdefghijklmnopqrstuvwxyz ");
    if (!after_shape(end, ": "))
        return text;
    *from_program = !after_shape(text, "kern ");
    return end + 2;
}

/* Reads [  12.345678], with or without the <delta> of dmesg -d. Returns NULL if it is not there. */
static char *after_uptime(char *text, double *uptime)
{
    if (*text++ != '[')
        return NULL;
    while (*text == ' ')
        text++;
    double seconds;
    char *end = is_digit(*text) ? (char *)scan_plain_number(text, &seconds) : NULL;
    if (!end || !memchr(text, '.', (size_t)(end - text)))
        return NULL;
    if (*end == ' ')
        end += strspn(end, " <>.0123456789");
    if (*end != ']')
        return NULL;
    *uptime = seconds;
    return after_space(end + 1);
}

/* Skips the thread or CPU that some kernels put before each message, as in [  T123]. */
static char *after_caller(char *text)
{
    if (*text != '[')
        return text;
    char *id = text + 1 + strspn(text + 1, " ");
    if (!after_shape(id, "T9") && !after_shape(id, "C9"))
        return text;
    id += 1 + strspn(id + 1, digits);
    return after_shape(id, "] ") ? id + 2 : text;
}

/* Reads PRIORITY,SEQUENCE,MICROSECONDS,FLAGS; of /dev/kmsg. */
static char *after_kmsg_prefix(char *text, double *uptime, bool *from_program)
{
    double numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        text = is_digit(*text) ? (char *)scan_plain_number(text, &numbers[i]) : NULL;
        if (!text || *text++ != ',')
            return NULL;
    }
    text += strcspn(text, "; ");
    if (*text != ';')
        return NULL;
    *from_program = numbers[0] >= FIRST_USER_PRIORITY;
    *uptime = numbers[2] / 1e6;
    return text + 1;
}

/* Returns the end of the stamp of dmesg -T, whose names of days and months may be in any language,
 * or NULL. */
static char *end_of_bracketed_date(char *text)
{
    char *colon = *text == '[' ? text + strcspn(text, ":]") : NULL;
    char *end = colon ? after_shape(colon, ":99:99 9999") : NULL;
    return end && (*end == ']' || after_shape(end, " <")) ? end : NULL;
}

/* Returns the space after a stamp that has no brackets, or NULL. */
static char *end_of_bare_stamp(char *text, enum stamp_form *form)
{
    /* journalctl -o short-full adds the day of the week and the zone. */
    char *end = after_shape(text, "aaa 9999-99-99 99:99:99 a");
    *form = end || is_digit(*text) ? STAMP_EXACT : STAMP_YEARLESS;
    if (end)
        return strchr(end, ' ');
    end = after_shape(text, is_digit(*text) ? "9999-99-99T99:99:99" : "aaa _9 99:99:99");
    if (!end)
        end = after_shape(text, is_digit(*text) ? "9999999999." : "aaa 9 99:99:99");
    while (end && (is_digit(*end) || (*end && strchr(".,+-:Z", *end))))
        end++;
    return end && *end == ' ' ? end : NULL;
}

/* Returns the end of TAG in "HOST TAG: ", or NULL if the text does not start like that. */
static char *end_of_tag(char *text, char **tag)
{
    char *space = text + strcspn(text, " [");
    if (*space != ' ' || space == text || space[-1] == ':')
        return NULL;
    *tag = space + 1;
    char *end = strchrnul(*tag, ' ');
    return end > *tag && end[-1] == ':' ? end - 1 : NULL;
}

/* dmesg and journalctl -o short-monotonic have the same stamp. The first line that tells them apart
 * decides for the whole file, so that no later message can pass for a host and a tag. */
static enum uptime_layout layout_shown(char *text)
{
    char *tag, *end = end_of_tag(text, &tag);
    if (!end || strstr(text, "]: segfault at ") == end - 1)
        return UPTIME_OF_DMESG;
    return end[-1] == ']' || after_shape(tag, "kernel:") ? UPTIME_OF_JOURNAL : UPTIME_UNDECIDED;
}

/* Splits "HOST TAG: MESSAGE". The kernel's tag has no process number. */
static enum log_line_kind split_syslog(char *text, struct log_line *line)
{
    char *tag = text + strspn(text, " ");
    if (!after_shape(tag, "kernel: ")) {
        if (!end_of_tag(text, &tag))
            return LOG_UNKNOWN;
        tag[-1] = '\0';
        line->host = text;
    }
    if (extglob_matches("earlyoom\\[+([0-9])]: sending SIG*", tag, 0))
        line->message = tag; /* it kills in the kernel's place */
    char *message = after_shape(tag, "kernel: ");
    line->is_of_syslog = true;
    line->has_kernel_tag = message || strcmp(tag, "kernel:") == 0;
    if (message) {
        char *rest = after_uptime(message, &line->uptime);
        line->message = after_caller(rest ? rest : message);
    }
    return LOG_ENTRY;
}

/* Skips RFC 5424's structured data: a dash, or elements in brackets, in which \] is no end. */
static char *after_structured_data(char *text)
{
    while (*text == '[') {
        for (; *text && *text != ']'; text++)
            text += *text == '\\' && text[1];
        text += *text == ']';
    }
    return after_space(text + (*text == '-'));
}

/* Splits "STAMP HOST PROGRAM PID ID DATA MESSAGE", which follows the version in RFC 5424. */
static enum log_line_kind split_rfc5424(char *text, bool from_program, struct log_line *line)
{
    enum { STAMP, HOST, PROGRAM, WORDS = 5 };
    char *words[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        words[i] = strsep(&text, " ");
    if (!text)
        return LOG_UNKNOWN;
    line->form = STAMP_EXACT;
    line->stamp = words[STAMP];
    line->host = strcmp(words[HOST], "-") == 0 ? NULL : words[HOST];
    line->is_of_syslog = true;
    line->has_kernel_tag = !from_program && strcmp(words[PROGRAM], "kernel") == 0;
    if (line->has_kernel_tag) {
        char *message = after_structured_data(text);
        message = after_space(message + (after_shape(message, "\xef\xbb\xbf") ? 3 : 0));
        char *rest = after_uptime(message, &line->uptime);
        line->message = after_caller(rest ? rest : message);
    }
    return LOG_ENTRY;
}

static enum log_line_kind kind_of_remark(char *text)
{
    return after_shape(text, "-- Reboot --") ||
                   after_shape(text, "-- Boot aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa --")
               ? LOG_BOOT_MARK
           : after_shape(text, "-- No entries") || after_shape(text, "-- Logs begin") ||
                   after_shape(text, "-- Journal begins")
               ? LOG_REMARK
               : LOG_UNKNOWN;
}

enum log_line_kind log_line_split(char *text, enum uptime_layout *layout, struct log_line *line)
{
    *line = (struct log_line){.form = STAMP_UPTIME, .uptime = NAN};
    if (*text == '-')
        return kind_of_remark(text);
    bool from_program = false;
    text = after_priority(text, &from_program);
    if (after_shape(text, "1 9999-99-99T"))
        return split_rfc5424(text + 2, from_program, line);
    char *message, *end;
    if ((message = after_uptime(text, &line->uptime))) {
        if (*layout == UPTIME_UNDECIDED)
            *layout = layout_shown(message);
        if (*layout == UPTIME_OF_JOURNAL)
            return split_syslog(message, line);
    } else if ((end = end_of_bracketed_date(text))) {
        message = strchrnul(end, ']');
        message = after_space(message + (*message == ']'));
        *end = '\0';
        line->form = STAMP_LOCAL;
        line->stamp = text + 1;
    } else if ((end = end_of_bare_stamp(text, &line->form))) {
        *end = '\0';
        line->stamp = text;
        message = end + 1;
        /* Only dmesg puts a comma before the fraction of a second. */
        if (!strchr(text, ','))
            return split_syslog(message, line);
    } else if ((message = after_kmsg_prefix(text, &line->uptime, &from_program))) {
        line->form = STAMP_UPTIME;
    } else {
        return LOG_UNKNOWN;
    }
    line->message = from_program ? NULL : after_caller(message);
    return LOG_ENTRY;
}
