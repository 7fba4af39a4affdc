#include "detect/check/rules_parser.h"

#include "detect/check/words.h"
#include "frame/keys.h"
#include "frame/prediction.h"
#include "signal/quantities.h"

enum { MAX_CONDITIONS = 2000 };

static uint32_t input_for(struct rules *rules, size_t quantity, const char *column,
                          enum expected expected)
{
    for (size_t i = 0; i < rules->input_count; i++)
        if (rules->inputs[i].quantity == quantity && same_text(rules->inputs[i].column, column) &&
            rules->inputs[i].expected == expected)
            return rules->inputs[i].operation;
    struct operation input = {.code = OP_INPUT,
                              .kind = column     ? OF_NODE
                                      : expected ? expected_device_kind(expected)
                                                 : quantities[quantity].kind};
    RESIZE(rules->inputs, rules->input_count + 1)
    [rules->input_count] = (struct rule_input){program_add(&rules->program, input), quantity,
                                               mem_strdup(column), expected};
    return rules->inputs[rules->input_count++].operation;
}

static int resolve(void *context, const char *name, bool quoted, uint32_t *operation,
                   struct error *err)
{
    struct rules *rules = context;
    size_t definition = names_find(&rules->definitions, name), signal = signal_find(name);
    if (quoted)
        *operation = input_for(rules, NOT_FOUND, name, EXPECTED_NOTHING);
    else if (definition != NOT_FOUND)
        *operation = rules->defined[definition];
    else if (signal != NOT_FOUND)
        *operation = input_for(rules, signal, NULL, EXPECTED_NOTHING);
    else if (expected_named(name))
        *operation = input_for(rules, NOT_FOUND, NULL, expected_named(name));
    else
        return fail(
            err,
            "'%.60s' is no signal; see tssignal --list, or put a column's name in double quotes",
            name);
    return 0;
}

static int parse_let(struct rules_parser *parser, struct error *err)
{
    struct expression_parser *text = &parser->expression;
    struct rules *rules = parser->rules;
    size_t length = name_length(text->at);
    if (length == 0)
        return parser_expected(text, "a name", err);
    char *name = mem_text(text->at, length);
    uint32_t operation = NO_OPERATION;
    int status = parser_accept(text, name) && parser_accept(text, "=")
                     ? parse_expression(text, &operation, err)
                     : parser_expected(text, "'='", err);
    if (status == 0 && (names_find(&parser->own_definitions, name) != NOT_FOUND ||
                        quantity_find(name) != NOT_FOUND))
        status = fail(err, "'%.60s' has a meaning already; choose another name", name);
    if (status == 0) {
        names_add(&parser->own_definitions, name);
        RESIZE(rules->defined, rules->definitions.count + 1);
        rules->defined[names_add(&rules->definitions, name)] = operation;
    }
    free(name);
    return status;
}

static int parse_check(struct rules_parser *parser, struct error *err)
{
    struct rules *rules = parser->rules;
    const char *name = parser->expression.at;
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    if (length == 0 || name[length])
        return parser_expected(&parser->expression, "a name of letters, digits, - and _", err);
    if (same_text(name, VERDICT_HEALTHY) || same_text(name, VERDICT_NO_DATA) ||
        is_standard_key(name))
        return fail(err, "'%s' cannot name a check; choose another name", name);
    if (names_find(&parser->own_checks, name) != NOT_FOUND)
        return fail(err, "there is a check '%.60s' already; add the condition to that one", name);
    names_add(&parser->own_checks, name);
    size_t rank = names_add(&rules->names, name);
    parser->check = &RESIZE(rules->checks, rules->names.count)[rank];
    *parser->check = (struct check){
        .name = rules->names.items[rank], .first = rules->condition_count, .rank = rank};
    parser->entry_line = parser->line;
    parser->is_described = false;
    parser->run_has_ended = true;
    parser->expression.at += length;
    return 0;
}

static int parse_condition(struct rules_parser *parser, enum severity severity, struct error *err)
{
    struct rules *rules = parser->rules;
    struct condition condition = {.assessment.severity = severity,
                                  .sustains = NO_OPERATION,
                                  .shortcut = NO_OPERATION,
                                  .clear = NAN,
                                  .sentence = NOT_FOUND,
                                  .least_lead = NO_OPERATION};
    if (!parser->check)
        return fail(err, "a condition needs a line 'check NAME' above it");
    if (rules->condition_count == MAX_CONDITIONS)
        return fail(err, "more than %d conditions, which is the limit", MAX_CONDITIONS);
    if (parse_expression(&parser->expression, &condition.raises, err) < 0 ||
        (parser_accept(&parser->expression, "for") &&
         parse_span(&parser->expression, &condition.wait, err) < 0))
        return -1;
    condition.has_shortcut = condition.wait > 0 && parser_accept(&parser->expression, "now");
    if (condition.has_shortcut && parser_accept(&parser->expression, "when") &&
        parse_expression(&parser->expression, &condition.shortcut, err) < 0)
        return -1;
    if (rules->program.operations[condition.raises].is_deferred)
        return fail(err, "average(), peak() and rate() are only for 'say'; see mean(), max() and "
                         "slope()");
    condition.kind = rules->program.operations[condition.raises].kind;
    condition.trend_span = program_trend_span(&rules->program, condition.raises);
    parser->run_start = parser->run_has_ended ? rules->condition_count : parser->run_start;
    parser->run_has_ended = false;
    RESIZE(rules->conditions, rules->condition_count + 1)[rules->condition_count] = condition;
    rules->condition_count++;
    parser->check->count++;
    return check_operation(rules, &condition, condition.shortcut, false, err);
}

static int parse_silence(struct rules_parser *parser, struct error *err)
{
    struct rules *rules = parser->rules;
    const char *text = parser->expression.at;
    struct silence_rule *rule =
        &RESIZE(rules->silences, rules->silence_count + 1)[rules->silence_count];
    rules->silence_count++;
    *rule = (struct silence_rule){.place = mem_format("%s:%zu", parser->file, parser->line)};
    parser->expression.at += strlen(text);
    return silence_rule_parse(rule, text, err);
}

static int parse_expectation(struct rules_parser *parser, struct error *err)
{
    struct rules *rules = parser->rules;
    const char *text = parser->expression.at;
    RESIZE(rules->expectations, rules->expectation_count + 1);
    parser->expression.at += strlen(text);
    return expectation_parse(&rules->expectations[rules->expectation_count++], text, err);
}

static int parse_class(struct rules_parser *parser, struct error *err)
{
    const char *text = parser->expression.at;
    parser->expression.at += strlen(text);
    return class_assessment_parse(&parser->rules->classes, text, err);
}

/* Sets the action of a check's conditions and events of one severity. Only a node's own may drain.
 */
static bool amend(struct assessment *assessment, struct assessment given)
{
    bool applies = assessment->severity == given.severity &&
                   (given.action != ACTION_DRAIN || assessment->scope == SCOPE_NODE);
    assessment->action = applies ? given.action : assessment->action;
    return applies;
}

static int parse_amendment(struct rules_parser *parser, struct error *err)
{
    enum { CHECK, SEVERITY, ACTION, WORDS };
    struct rules *rules = parser->rules;
    struct buf words[WORDS] = {0};
    int status = 0;
    for (size_t i = 0; i < WORDS && status == 0; i++)
        status = take_word(&parser->expression.at, &words[i], err);
    const char *name = buf_text(&words[CHECK]);
    struct assessment given =
        assessment_named(buf_text(&words[SEVERITY]), NULL, buf_text(&words[ACTION]));
    if (status == 0 && (!is_fault(given) || !given.action))
        status = fail(err, "write it as: amend CHECK warning|critical none|notify|drain");
    size_t rank = names_find(&rules->names, name), amended = 0;
    for (size_t i = 0; status == 0 && rank != NOT_FOUND && i < rules->checks[rank].count; i++)
        amended += amend(&rules->conditions[rules->checks[rank].first + i].assessment, given);
    for (size_t i = 0; status == 0 && i < rules->messages.count; i++)
        if (same_text(rules->messages.items[i].type.verdict, name))
            amended += amend(&rules->messages.items[i].type.assessment, given);
    if (status == 0 && amended == 0)
        status = fail(err, "'%.60s' has no condition above of that severity%s; see tscheck --list",
                      name, given.action == ACTION_DRAIN ? " and of the scope node" : "");
    for (size_t i = 0; i < WORDS; i++)
        buf_free(&words[i]);
    return status;
}

static int parse_event_statement(struct rules_parser *parser, bool opens, struct error *err)
{
    const char *text = parser->expression.at;
    parser->expression.at += strlen(text);
    if (opens) {
        parser->entry_line = parser->line;
        return message_parser_open(&parser->events, text, err);
    }
    char *place = mem_format("%s:%zu", parser->file, parser->line);
    int status = message_parser_take(&parser->events, text, place, err);
    free(place);
    return status;
}

static int parse_statement(struct rules_parser *parser, struct error *err)
{
    struct expression_parser *text = &parser->expression;
    if (parser_accept(text, "let"))
        return parse_let(parser, err);
    if (parser_accept(text, "silence"))
        return parse_silence(parser, err);
    if (parser_accept(text, "expect"))
        return parse_expectation(parser, err);
    if (parser_accept(text, "class"))
        return parse_class(parser, err);
    if (parser->events.is_open)
        return parse_event_statement(parser, false, err);
    for (enum severity severity = SEVERITY_INFO; severity_names[severity]; severity++)
        if (parser_accept(text, severity_names[severity]))
            return parse_condition(parser, severity, err);
    int found = parse_attribute(parser, err);
    return found ? found
                 : parser_expected(text,
                                   "let, check, event, expect, silence, amend, class, info, "
                                   "warning, critical or an attribute "
                                   "of vitals-rules(5)",
                                   err);
}

static void forget_own_names(struct rules_parser *parser)
{
    names_free(&parser->own_checks);
    names_free(&parser->own_definitions);
    parser->own_checks = parser->own_definitions = (struct names){0};
    parser->events.next = 0;
}

static int close_entry(struct rules_parser *parser, struct error *err)
{
    if ((parser->check && complete_check(parser, err) < 0) ||
        message_parser_close(&parser->events, err) < 0)
        return fail_at(err, "%s:%zu", parser->file, parser->entry_line);
    parser->check = NULL;
    return 0;
}

static int parse_line(struct rules_parser *parser, struct error *err)
{
    struct expression_parser *text = &parser->expression;
    bool opens = parser_accept(text, "check"), opens_event = !opens && parser_accept(text, "event"),
         overrides = !opens && !opens_event && parser_accept(text, "override"),
         amends = !opens && !opens_event && !overrides && parser_accept(text, "amend");
    if ((opens || opens_event || overrides || amends) && close_entry(parser, err) < 0)
        return -1;
    if (overrides)
        forget_own_names(parser);
    int status = opens         ? parse_check(parser, err)
                 : opens_event ? parse_event_statement(parser, true, err)
                 : overrides   ? 0
                 : amends      ? parse_amendment(parser, err)
                               : parse_statement(parser, err);
    if (status >= 0 && *text->at)
        status = parser_expected(text, "the end of the line", err);
    return status < 0 ? fail_at(err, "%s:%zu", parser->file, parser->line) : 0;
}

/* Gives the next line with those that a backslash joins to it, trimmed, and without its comment.
 * Returns how many lines that took. */
static size_t take_statement(const char **text, struct buf *statement)
{
    size_t lines = 0;
    statement->length = 0;
    for (bool goes_on = true; goes_on && **text; lines++) {
        const char *start = *text + strspn(*text, " \t"), *end = strchrnul(start, '\n');
        *text = end + (*end == '\n');
        bool is_quoted = false;
        for (const char *at = start; at < end; at++) {
            is_quoted ^= *at == '"';
            if (*at == '#' && !is_quoted && (at == start || at[-1] == ' ' || at[-1] == '\t'))
                end = at;
        }
        while (end > start && strchr(" \t\r", end[-1]))
            end--;
        goes_on = end > start && end[-1] == '\\';
        buf_add(statement, start, (size_t)(end - start) - goes_on);
    }
    return lines;
}

int rules_parse(struct rules *rules, const char *text, const char *name, struct error *err)
{
    struct rules_parser parser = {
        .expression = {.program = &rules->program, .resolve = resolve, .context = rules},
        .rules = rules,
        .file = name,
        .line = 1,
        .events.messages = &rules->messages};
    rules->program.xid_drains = rules->messages.xid_drains;
    struct buf statement = {0};
    int status = 0;
    for (size_t taken; status == 0 && (taken = take_statement(&text, &statement));
         parser.line += taken) {
        parser.expression.at = buf_text(&statement);
        status = statement.length ? parse_line(&parser, err) : 0;
    }
    if (status == 0)
        status = close_entry(&parser, err);
    buf_free(&statement);
    forget_own_names(&parser);
    return status;
}

const struct check *rules_find_check(const struct rules *rules, const char *verdict)
{
    size_t rank = verdict ? names_find(&rules->names, verdict) : NOT_FOUND;
    return rank != NOT_FOUND ? &rules->checks[rank] : verdict ? builtin_check(verdict) : NULL;
}

bool rules_silence(const struct rules *rules, const struct silence_subject *subject)
{
    for (size_t i = 0; i < rules->silence_count; i++)
        if (silence_rule_matches(&rules->silences[i], subject))
            return true;
    return false;
}

void rules_free(struct rules *rules)
{
    for (size_t i = 0; i < rules->sentence_count; i++)
        sentence_free(&rules->sentences[i]);
    for (size_t i = 0; i < rules->input_count; i++)
        free(rules->inputs[i].column);
    for (size_t i = 0; i < rules->silence_count; i++)
        silence_rule_free(&rules->silences[i]);
    for (size_t i = 0; i < rules->expectation_count; i++)
        expectation_free(&rules->expectations[i]);
    free(rules->expectations);
    messages_free(&rules->messages);
    class_assessments_free(&rules->classes);
    free(rules->sentences);
    free(rules->inputs);
    free(rules->silences);
    free(rules->checks);
    free(rules->conditions);
    free(rules->defined);
    names_free(&rules->names);
    names_free(&rules->definitions);
    names_free(&rules->texts);
    program_free(&rules->program);
    *rules = (struct rules){0};
}
