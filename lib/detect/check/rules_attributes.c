/* The statements that describe a check, or the run of conditions that stands just above them. */
#include "detect/check/rules_parser.h"

#include "detect/check/summary.h"
#include "signal/quantities.h"

static const double default_clear = 15;

enum attribute {
    WHILE,
    CLEAR,
    SAY,
    CULPRIT,
    ON,
    /* Above the first condition, these three are the whole check's. */
    SCOPE,
    ACTION,
    ADVICE,
    /* These always are. */
    SIGNALS,
    NEEDS,
    SUBSYSTEM,
    REPAIR,
    ATTRIBUTES
};

static const char *const attribute_names[] = {"while",   "clear", "say",       "culprit",
                                              "on",      "scope", "action",    "advice",
                                              "signals", "needs", "subsystem", "repair"};
static const char *const subsystem_names[] = {NULL,      "cpu",     "memory", "storage",
                                              "network", "machine", NULL};

static int parse_choice(struct expression_parser *text, const char *const *names, const char *what,
                        unsigned *choice, struct error *err)
{
    for (*choice = 1; names[*choice]; ++*choice)
        if (parser_accept(text, names[*choice]))
            return 0;
    return parser_expected(text, what, err);
}

static int parse_rest(struct rules_parser *parser, const char **rest, struct error *err)
{
    struct expression_parser *text = &parser->expression;
    if (!*text->at)
        return parser_expected(text, "a text", err);
    size_t number = names_add(&parser->rules->texts, text->at);
    *rest = parser->rules->texts.items[number];
    text->at += strlen(text->at);
    return 0;
}

static int parse_signals(struct expression_parser *text, struct check *check, struct error *err)
{
    do {
        char *name = mem_text(text->at, name_length(text->at));
        size_t signal = signal_find(name);
        bool is_taken = signal != NOT_FOUND && parser_accept(text, name);
        free(name);
        if (!is_taken)
            return parser_expected(text, "a signal of tssignal --list", err);
        if (check->signal_count == MOST_CHECK_SIGNALS)
            return fail(err, "more than %d signals, which is the limit", MOST_CHECK_SIGNALS);
        check->signals[check->signal_count++] = signal;
    } while (*text->at);
    return 0;
}

static int parse_culprit(struct expression_parser *text, struct condition *given, struct error *err)
{
    given->blame = parser_accept(text, "job")      ? BLAME_JOB
                   : parser_accept(text, "holder") ? BLAME_HOLDER
                                                   : BLAME_LEADER;
    if (given->blame)
        return 0;
    for (given->leader = 0; given->leader < LEADER_KINDS; given->leader++)
        if (parser_accept(text, leader_kind_names[given->leader]))
            return parser_accept(text, ">")
                       ? parse_expression(text, &given->least_lead, err)
                       : parser_expected(text, "'>' and the least amount", err);
    return parser_expected(text, "job, holder, or a kind of leader of tsproc(1)", err);
}

static int parse_sentence(struct rules_parser *parser, struct condition *given, struct error *err)
{
    struct rules *rules = parser->rules;
    given->sentence = rules->sentence_count++;
    RESIZE(rules->sentences, rules->sentence_count)[given->sentence] = (struct sentence){0};
    return sentence_parse(&rules->sentences[given->sentence], &parser->expression, err);
}

/* What may be a condition's goes into `given`, and the rest into the check. */
static int parse_value(struct rules_parser *parser, enum attribute attribute,
                       struct condition *given, struct error *err)
{
    struct expression_parser *text = &parser->expression;
    switch (attribute) {
    case WHILE:
        return parse_expression(text, &given->sustains, err);
    case CLEAR:
        return parse_span(text, &given->clear, err);
    case SAY:
        return parse_sentence(parser, given, err);
    case CULPRIT:
        return parse_culprit(text, given, err);
    case ON:
        return parse_rest(parser, &given->devices, err);
    case SCOPE:
        return parse_choice(text, scope_names, "node, job or shared", &given->assessment.scope,
                            err);
    case ACTION:
        return parse_choice(text, action_names, "none, notify or drain", &given->assessment.action,
                            err);
    case ADVICE:
        return parse_rest(parser, &given->advice, err);
    case SIGNALS:
        return parse_signals(text, parser->check, err);
    case REPAIR:
        parser->check->needs_repair = true;
        return 0;
    case NEEDS:
        return parse_rest(parser, &parser->check->needs, err);
    default:
        return parse_choice(text, subsystem_names, "cpu, memory, storage, network or machine",
                            &parser->check->subsystem, err);
    }
}

/* Gives a field the value, and is true if it had one before. */
#define REPLACES(field, value, had) ((had) ? true : ((field) = (value), false))

static bool give_to_condition(struct condition *to, enum attribute attribute,
                              const struct condition *given)
{
    switch (attribute) {
    case WHILE:
        return REPLACES(to->sustains, given->sustains, to->sustains != NO_OPERATION);
    case CLEAR:
        return REPLACES(to->clear, given->clear, !isnan(to->clear));
    case SAY:
        return REPLACES(to->sentence, given->sentence, to->sentence != NOT_FOUND);
    case ON:
        return REPLACES(to->devices, given->devices, to->devices);
    case SCOPE:
        return REPLACES(to->assessment.scope, given->assessment.scope, to->assessment.scope);
    case ACTION:
        return REPLACES(to->assessment.action, given->assessment.action, to->assessment.action);
    case ADVICE:
        return REPLACES(to->advice, given->advice, to->advice);
    default:
        to->leader = given->leader;
        return REPLACES(to->least_lead, given->least_lead,
                        to->least_lead != NO_OPERATION || to->blame) ||
               REPLACES(to->blame, given->blame, false);
    }
}

static bool give_to_check(struct check *to, enum attribute attribute, const struct condition *given)
{
    return attribute == SCOPE    ? REPLACES(to->scope, given->assessment.scope, to->scope)
           : attribute == ACTION ? REPLACES(to->action, given->assessment.action, to->action)
                                 : REPLACES(to->advice, given->advice, to->advice);
}

int check_operation(const struct rules *rules, const struct condition *condition,
                    uint32_t operation, bool is_said, struct error *err)
{
    if (operation == NO_OPERATION)
        return 0;
    const struct operation *op = &rules->program.operations[operation];
    if (op->is_deferred && !is_said)
        return fail(err, "average(), peak() and rate() are only for 'say'");
    if (op->kind == OF_NODE || op->kind == condition->kind)
        return 0;
    return fail(err, "this is about other devices than its condition; put total(), highest() or "
                     "lowest() around it");
}

static int check_fit(const struct rules *rules, const struct condition *condition,
                     struct error *err)
{
    if (condition->devices && condition->kind == OF_NODE)
        return fail(err, "'on' needs a condition on disks, mounts or other devices");
    if (condition->blame == BLAME_HOLDER && condition->kind == OF_NODE)
        return fail(err, "'culprit holder' needs a condition on jobs or GPUs");
    const struct sentence *sentence =
        condition->sentence == NOT_FOUND ? NULL : &rules->sentences[condition->sentence];
    for (size_t i = 0; sentence && i < sentence->count; i++)
        if (check_operation(rules, condition, sentence->pieces[i].operation, true, err) < 0)
            return -1;
    return check_operation(rules, condition, condition->sustains, false, err) < 0
               ? -1
               : check_operation(rules, condition, condition->least_lead, false, err);
}

int parse_attribute(struct rules_parser *parser, struct error *err)
{
    enum attribute attribute = 0;
    while (attribute < ATTRIBUTES &&
           !parser_accept(&parser->expression, attribute_names[attribute]))
        attribute++;
    if (attribute == ATTRIBUTES)
        return 0;
    const char *name = attribute_names[attribute];
    struct rules *rules = parser->rules;
    struct condition given = {.least_lead = NO_OPERATION};
    if (!parser->check || (parser->check->count == 0 && attribute < SCOPE))
        return fail(err, "'%s' needs %s above it", name,
                    attribute < SCOPE ? "an 'info', 'warning' or 'critical' line"
                                      : "a line 'check NAME'");
    if (parse_value(parser, attribute, &given, err) < 0)
        return -1;
    if (attribute >= SIGNALS)
        return 1;
    parser->is_described |= attribute >= SCOPE;
    if (parser->check->count == 0)
        return give_to_check(parser->check, attribute, &given)
                   ? fail(err, "this check has its '%s' already", name)
                   : 1;
    for (size_t i = parser->run_start; i < rules->condition_count; i++) {
        if (give_to_condition(&rules->conditions[i], attribute, &given))
            return fail(err, "these conditions have a '%s' already", name);
        if (check_fit(rules, &rules->conditions[i], err) < 0)
            return -1;
    }
    parser->run_has_ended = true;
    return 1;
}

/* A check that says nothing of itself is described as the built-in one of its name, if there is
 * one. It never drains, as nobody has said that it should. */
static void describe_by_default(struct check *check)
{
    const struct check *model = builtin_check(check->name);
    check->scope = model ? model->scope : SCOPE_NODE;
    check->action = ACTION_NOTIFY;
    if (!model)
        return;
    check->advice = model->advice;
    check->needs = text_or(check->needs, model->needs);
    check->subsystem = check->subsystem ? check->subsystem : model->subsystem;
    if (check->signal_count == 0) {
        memcpy(check->signals, model->signals, sizeof check->signals);
        check->signal_count = model->signal_count;
    }
}

static int complete_condition(const struct rules_parser *parser, struct condition *condition,
                              struct error *err)
{
    const struct check *check = parser->check;
    struct assessment *own = &condition->assessment;
    own->scope = own->scope ? own->scope : check->scope;
    own->action = !is_fault(*own) ? ACTION_NONE : own->action ? own->action : check->action;
    condition->advice = text_or(condition->advice, check->advice);
    condition->clear = isnan(condition->clear) ? default_clear : condition->clear;
    condition->tells_rise = condition->trend_span > 0 ||
                            (condition->sentence != NOT_FOUND &&
                             summaries_find_rate(&parser->rules->sentences[condition->sentence],
                                                 &parser->rules->program) != NOT_FOUND);
    const char *lacks = !own->scope          ? "scope"
                        : !own->action       ? "action"
                        : !condition->advice ? "advice"
                                             : NULL;
    if (lacks && parser->is_described && is_fault(*own))
        return fail(err,
                    "the check '%.60s' has a condition with no '%s'; give one below the line "
                    "'check', where it holds for all",
                    check->name, lacks);
    if (own->action == ACTION_DRAIN && own->scope != SCOPE_NODE)
        return fail(err,
                    "the check '%.60s' drains for a fault whose scope is '%s'; only a fault "
                    "of the node may",
                    check->name, scope_names[own->scope]);
    return 0;
}

int complete_check(struct rules_parser *parser, struct error *err)
{
    struct check *check = parser->check;
    if (check->count == 0 && !parser->is_described)
        return fail(err, "the check '%.60s' has no 'info', 'warning' or 'critical' line",
                    check->name);
    if (!parser->is_described)
        describe_by_default(check);
    for (size_t i = check->first; i < check->first + check->count; i++)
        if (complete_condition(parser, &parser->rules->conditions[i], err) < 0)
            return -1;
    return 0;
}
