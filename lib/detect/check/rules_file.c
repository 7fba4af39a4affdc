/* Reads the built-in rules and a site's files. */
#include "detect/check/rules.h"

#include <assert.h>
#include <pthread.h>

#include "base/limits.h"
#include "format/lines.h"
#include "text/escape.h"

/* The rules are a plain file in the source too, so that they read as a site's copy does. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.global " name "\n" name ":\n.incbin \"" path                   \
            "\"\n.byte 0\n.popsection")

EMBED("builtin_rules", "lib/detect/check/builtin.rules");
EMBED("builtin_messages", "lib/detect/events/builtin.rules");

extern const char builtin_rules[];

static const char builtin_name[] = "the built-in rules";

static struct rules parsed_builtin;
static _Thread_local bool is_reading_builtin;

static void read_builtin(void)
{
    is_reading_builtin = true;
    int status = rules_parse(&parsed_builtin, builtin_rules, builtin_name, &(struct error){0});
    assert(status == 0);
    (void)status;
    is_reading_builtin = false;
}

static const struct rules *builtin(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* A built-in check that is not described would ask for itself. */
    assert(!is_reading_builtin);
    pthread_once(&once, read_builtin);
    return &parsed_builtin;
}

const struct check *builtin_check(const char *name)
{
    size_t rank = names_find(&builtin()->names, name);
    return rank == NOT_FOUND ? NULL : &builtin()->checks[rank];
}

int rules_read_file(const char *path, struct buf *text, struct error *err)
{
    if (!path) {
        buf_add_text(text, builtin_rules);
        return 0;
    }
    struct input in;
    if (input_open(&in, path, err) < 0)
        return -1;
    struct line_reader lines = {.in = &in, .ignores_quotes = true};
    struct line line;
    enum read_status status;
    while ((status = line_next(&lines, true, &line, err)) == READ_OK) {
        if (text->length + line.length > MAX_FIELD_BYTES || memchr(line.text, '\0', line.length)) {
            status = fail(err, "%s: this is no rules file, as those are text of up to 1 MiB", path);
            break;
        }
        add_as_utf8(text, line.text, line.length);
        buf_add_char(text, '\n');
    }
    input_close(&in);
    return status == READ_FAILED ? -1 : 0;
}

static int add_file(struct rules *rules, const char *path, struct buf *listing, struct error *err)
{
    struct buf text = {0};
    int status = rules_read_file(path, &text, err);
    if (status == 0)
        status = rules_parse(rules, buf_text(&text), text_or(path, builtin_name), err);
    if (listing && listing->length > 0)
        buf_add_text(listing,
                     "\noverride # what follows was added, and replaces its like above\n\n");
    if (listing)
        buf_add_text(listing, buf_text(&text));
    buf_free(&text);
    return status;
}

static bool names_a_check(const struct rules *rules, const char *pattern)
{
    for (size_t i = 0; i < rules->names.count; i++)
        if (glob_matches(pattern, rules->names.items[i]))
            return true;
    return false;
}

int rules_load(struct rules *rules, const struct rule_files *files, struct buf *listing,
               struct error *err)
{
    if (rules_parse(rules, builtin_messages, "the built-in messages", err) < 0)
        return -1;
    size_t builtin_count = rules->messages.count;
    if (add_file(rules, files->base, listing, err) < 0)
        return -1;
    if (rules->names.count == 0)
        return fail(err,
                    "%s: there is no check; give it to --add-rules, or start from the "
                    "output of tscheck --list",
                    files->base);
    for (size_t i = 0; i < files->added.count; i++)
        if (add_file(rules, files->added.items[i], listing, err) < 0)
            return -1;
    for (size_t i = 0; i < rules->messages.count - builtin_count; i++) {
        const struct message *own = &rules->messages.items[i];
        if (own->type.verdict && !rules_find_check(rules, own->type.verdict))
            return fail(err, "%s: its verdict '%.60s' is no check; add one, or see tscheck --list",
                        own->place, own->type.verdict);
    }
    for (size_t i = 0; i < rules->silence_count; i++) {
        const struct silence_rule *rule = &rules->silences[i];
        if (!names_a_check(rules, rule->check) && !names_a_check(builtin(), rule->check))
            return fail(err, "%s: there is no check '%.60s' to silence; see tscheck --list",
                        rule->place, rule->check);
    }
    return 0;
}
