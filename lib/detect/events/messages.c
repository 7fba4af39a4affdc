#include "detect/events/messages.h"

#include "detect/events/pattern.h"
#include "text/shell_pattern.h"

/* Each with the letters that its message must capture. */
static const struct {
    const char *name, *needs;
} roles[] = {[MESSAGE_NODE_WIDE] = {"node-wide", ""},
             [MESSAGE_BOOT] = {"boot", ""},
             [MESSAGE_STATE] = {"state", ""},
             [MESSAGE_STORM] = {"storm", "%n"},
             [MESSAGE_OOM_START] = {"oom-start", ""},
             [MESSAGE_OOM_CGROUP] = {"oom-cgroup", "%t"},
             [MESSAGE_OOM_LIMIT] = {"oom-limit", "%t"},
             [MESSAGE_OOM_NUMA] = {"oom-numa", "%t%w"},
             [MESSAGE_OOM_GROUP] = {"oom-group", "%t"},
             [MESSAGE_OOM_KILL] = {"oom-kill", ""},
             [MESSAGE_OOM_LIMIT_KILL] = {"oom-limit-kill", ""}};

enum statement { VERDICT, UNTIL, SEVERITY, SCOPE, ACTION, MESSAGE, XID, CULPRIT, SAY, ROLE };

static const char *const statement_names[] = {"verdict", "until",   "severity", "scope",
                                              "action",  "message", "xid",      "culprit",
                                              "say",     "role",    NULL};

static const char *keep(struct messages *messages, const char *text)
{
    size_t number = names_add(&messages->texts, text);
    return messages->texts.items[number];
}

static int take_name(struct messages *messages, const char *text, const char **name,
                     struct error *err)
{
    if (!extglob_matches("+([a-zA-Z0-9_-])", text, 0))
        return fail(err, "expected a name of letters, digits, - and _, not '%.30s'", text);
    *name = keep(messages, text);
    return 0;
}

int message_parser_open(struct message_parser *parser, const char *kind, struct error *err)
{
    *parser = (struct message_parser){.messages = parser->messages,
                                      .is_open = true,
                                      .next = parser->next,
                                      .event_start = parser->next,
                                      .run_has_ended = true};
    return same_text(kind, "none") ? 0 : take_name(parser->messages, kind, &parser->type.kind, err);
}

static int take_choice(const char *const *names, const char *text, const char *choices,
                       unsigned *code, struct error *err)
{
    *code = assessment_code(names, text);
    return *code ? 0 : fail(err, "expected %s, not '%.30s'", choices, text);
}

static int describe_event(struct message_parser *parser, enum statement statement, const char *text,
                          struct error *err)
{
    struct event_type *type = &parser->type;
    if (parser->next > parser->event_start)
        return fail(err, "'%s' is for the whole event; put it above the first message",
                    statement_names[statement]);
    switch (statement) {
    case VERDICT:
        return take_name(parser->messages, text, &type->verdict, err);
    case UNTIL:
        return take_name(parser->messages, text, &type->until, err);
    case SEVERITY:
        return take_choice(severity_names, text, "info, warning or critical",
                           &type->assessment.severity, err);
    case SCOPE:
        return take_choice(scope_names, text, "node, job or shared", &type->assessment.scope, err);
    default:
        return take_choice(action_names, text, "none, notify or drain", &type->assessment.action,
                           err);
    }
}

static int add_message(struct message_parser *parser, const char *pattern, const char *place,
                       struct error *err)
{
    struct assessment own = parser->type.assessment;
    if (parser->type.kind && !(own.severity && own.scope && own.action))
        return fail(err, "the event needs its severity, scope and action above its messages");
    if (own.action == ACTION_DRAIN &&
        (own.scope != SCOPE_NODE || !is_fault(own) || !parser->type.verdict))
        return fail(err, "only a fault of the node that has a verdict may drain");
    if (pattern_check(pattern, err) < 0)
        return -1;
    struct messages *all = parser->messages;
    struct message *at = RESIZE(all->items, all->count + 1) + parser->next;
    memmove(at + 1, at, (all->count++ - parser->next) * sizeof *at);
    *at = (struct message){
        .pattern = keep(all, pattern), .type = parser->type, .place = keep(all, place)};
    parser->run_start = parser->run_has_ended ? parser->next : parser->run_start;
    parser->run_has_ended = false;
    parser->next++;
    return 0;
}

static int take_message(struct message_parser *parser, const char *text, const char *place,
                        struct error *err)
{
    size_t length = strlen(text);
    if (length < 3 || *text != '"' || text[length - 1] != '"')
        return fail(err, "put the message's pattern in double quotes");
    char *pattern = mem_text(text + 1, length - 2);
    int status = add_message(parser, pattern, place, err);
    free(pattern);
    return status;
}

static int take_xids(struct message_parser *parser, const char *text, const char *place,
                     struct error *err)
{
    struct buf pattern = {0};
    buf_add_text(&pattern, "NVRM: Xid (<PCI:|>%a%): %");
    int status = 0;
    for (char before = '<', *end; status == 0 && *text; before = '|', text = end) {
        long number = strtol(text, &end, 10);
        if (number < 1 || number >= XID_LIMIT)
            status = fail(err, "expected the numbers of Xids, from 1 to %d", XID_LIMIT - 1);
        else
            parser->messages->xid_drains[number] = parser->type.assessment.action == ACTION_DRAIN;
        buf_add_format(&pattern, "%c%ld,", before, number);
    }
    buf_add_text(&pattern, ">%k,< |>%t");
    status = status < 0 ? -1 : add_message(parser, buf_text(&pattern), place, err);
    buf_free(&pattern);
    return status;
}

static int describe_messages(struct message_parser *parser, enum statement statement,
                             const char *text, struct error *err)
{
    if (parser->next == parser->event_start)
        return fail(err, "'%s' needs a line 'message' or 'xid' above it",
                    statement_names[statement]);
    enum message_role role = MESSAGE_NODE_WIDE;
    while (statement == ROLE && !same_text(roles[role].name, text))
        if (++role == COUNT_OF(roles))
            return fail(err, "'%.30s' is no role of vitals-rules(5)", text);
    struct message *items = parser->messages->items;
    for (struct message *own = items + parser->run_start; own < items + parser->next; own++) {
        if (template_check(statement == ROLE ? roles[role].needs : text, own->pattern, err) < 0)
            return -1;
        if (statement == ROLE)
            own->role = role;
        else
            *(statement == SAY ? &own->evidence : &own->culprit) = keep(parser->messages, text);
    }
    parser->run_has_ended = true;
    return 0;
}

int message_parser_take(struct message_parser *parser, const char *statement, const char *place,
                        struct error *err)
{
    char *word = mem_text(statement, strcspn(statement, " \t"));
    const char *text = statement + strlen(word);
    text += strspn(text, " \t");
    size_t kind = text_index(statement_names, word);
    free(word);
    if (kind == NOT_FOUND || !*text)
        return fail(
            err, "expected an attribute of an event of vitals-rules(5) and its value, not '%.30s'",
            statement);
    return kind == MESSAGE ? take_message(parser, text, place, err)
           : kind == XID   ? take_xids(parser, text, place, err)
           : kind > XID    ? describe_messages(parser, kind, text, err)
                           : describe_event(parser, kind, text, err);
}

int message_parser_close(struct message_parser *parser, struct error *err)
{
    if (!parser->is_open)
        return 0;
    parser->is_open = false;
    if (parser->next == parser->event_start)
        return fail(err, "the event has no line 'message' or 'xid'");
    for (size_t i = parser->event_start; i < parser->next && parser->type.kind; i++)
        if (!parser->messages->items[i].evidence)
            return fail(err, "the event has a message with no 'say'");
    return 0;
}

const char *messages_ending(const struct messages *messages, const char *kind, const char *verdict)
{
    for (const struct message *own = messages->items; own != messages->items + messages->count;
         own++)
        if (same_text(own->type.kind, kind) && same_text(own->type.verdict, verdict))
            return own->type.until;
    return NULL;
}

bool messages_have_ending(const struct messages *messages, const char *kind)
{
    for (size_t i = 0; i < messages->count; i++)
        if (same_text(messages->items[i].type.until, kind))
            return true;
    return false;
}

bool messages_name_process(const struct messages *messages, const char *kind)
{
    bool is_known = false;
    for (const struct message *m = messages->items; m < messages->items + messages->count; m++) {
        if (!same_text(m->type.kind, kind))
            continue;
        if (strstr(m->pattern, "%c") || strstr(m->pattern, "%p") || m->role >= MESSAGE_OOM_START)
            return true;
        is_known = true;
    }
    return !is_known;
}

void messages_free(struct messages *messages)
{
    free(messages->items);
    names_free(&messages->texts);
}
