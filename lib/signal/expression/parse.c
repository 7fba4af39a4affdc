#include "signal/expression/parse.h"

#include <ctype.h>

#include "text/units.h"

enum { MAX_DEPTH = 64, MAX_OPERATIONS = 20000 };

struct infix {
    const char *token;
    unsigned precedence;
    enum opcode code;
    bool swapped;
};

enum { NOT_PRECEDENCE = 4, SIGN_PRECEDENCE = 8 };

/* A longer sign comes before one that it starts with. */
static const struct infix infixes[] = {
    {"if", 1, OP_IF, false},      {"or", 2, OP_OR, false},     {"and", 3, OP_AND, false},
    {"<=", 4, OP_AT_MOST, false}, {">=", 4, OP_AT_MOST, true}, {"==", 4, OP_EQUAL, false},
    {"!=", 4, OP_UNEQUAL, false}, {"<", 4, OP_LESS, false},    {">", 4, OP_LESS, true},
    {"else", 5, OP_ELSE, false},  {"+", 6, OP_ADD, false},     {"-", 6, OP_SUBTRACT, false},
    {"*", 7, OP_MULTIPLY, false}, {"/", 7, OP_DIVIDE, false},  {"&", 7, OP_BIT_AND, false},
};

static const struct function {
    const char *name;
    enum opcode code;
} functions[] = {
    {"abs", OP_ABS},           {"total", OP_TOTAL},     {"highest", OP_HIGHEST},
    {"lowest", OP_LOWEST},     {"mean", OP_MEAN},       {"min", OP_MIN},
    {"max", OP_MAX},           {"slope", OP_SLOPE},     {"growth", OP_GROWTH},
    {"previous", OP_PREVIOUS}, {"average", OP_AVERAGE}, {"peak", OP_PEAK},
    {"rate", OP_RATE},         {"lasted", OP_LASTED},   {"needs_reset", OP_NEEDS_RESET},
};

size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length > 0 && (isdigit((unsigned char)text[length]) || text[length] == '.')))
        length++;
    return length;
}

static void advance(struct expression_parser *parser, size_t length)
{
    parser->at += length;
    parser->at += strspn(parser->at, " \t");
}

bool parser_accept(struct expression_parser *parser, const char *token)
{
    if (*parser->at != *token)
        return false;
    size_t length = strlen(token);
    if (strncmp(parser->at, token, length) != 0 ||
        (isalpha((unsigned char)*token) && name_length(parser->at) != length))
        return false;
    advance(parser, length);
    return true;
}

int parser_expected(const struct expression_parser *parser, const char *what, struct error *err)
{
    if (!*parser->at)
        return fail(err, "expected %s at the end of the line", what);
    return fail(err, "expected %s, not '%.30s'", what, parser->at);
}

static int add(struct expression_parser *parser, struct operation operation, uint32_t *result,
               struct error *err)
{
    const struct operation *operations = parser->program->operations;
    if (parser->program->count >= MAX_OPERATIONS)
        return fail(err, "more than %d operations, which is the limit", MAX_OPERATIONS);
    if (operation.code != OP_CONSTANT) {
        enum device_kind left = operations[operation.left].kind;
        enum device_kind right = operations[operation.right].kind;
        if (left != OF_NODE && right != OF_NODE && left != right)
            return fail(err, "this mixes two kinds of device; put total(), highest() or lowest() "
                             "around one of them");
        bool reduces = operation.code >= OP_TOTAL && operation.code <= OP_LOWEST;
        operation.kind = reduces ? OF_NODE : left != OF_NODE ? left : right;
        operation.is_deferred =
            operations[operation.left].is_deferred || operations[operation.right].is_deferred;
        if (operation.is_deferred && operation.code >= OP_TOTAL)
            return fail(err, "average(), peak() and rate() cannot stand within this function");
        operation.is_deferred |= is_summary(operation.code);
    }
    *result = program_add(parser->program, operation);
    return 0;
}

static int add_constant(struct expression_parser *parser, double number, uint32_t *result,
                        struct error *err)
{
    return add(parser, (struct operation){.code = OP_CONSTANT, .number = number}, result, err);
}

static int parse_amount(struct expression_parser *parser, struct amount *amount, struct error *err)
{
    size_t length = scan_amount(parser->at, amount);
    if (length == 0)
        return parser_expected(parser, "a number, bare or with a unit such as %, s, m, h or MiB",
                               err);
    advance(parser, length);
    return 0;
}

int parse_span(struct expression_parser *parser, double *seconds, struct error *err)
{
    struct amount amount;
    size_t length = scan_amount(parser->at, &amount);
    if (length == 0 || (amount.dimension != IN_SECONDS && amount.value != 0))
        return parser_expected(parser, "a length of time such as 30s, 5m or 2h", err);
    advance(parser, length);
    *seconds = amount.value;
    return 0;
}

static int expect(struct expression_parser *parser, const char *sign, const char *what,
                  struct error *err)
{
    return parser_accept(parser, sign) ? 0 : parser_expected(parser, what, err);
}

static int parse_call(struct expression_parser *parser, const char *name, uint32_t *result,
                      struct error *err)
{
    const struct function *function = functions;
    while (function < functions + COUNT_OF(functions) && strcmp(function->name, name) != 0)
        function++;
    if (function == functions + COUNT_OF(functions))
        return fail(err, "there is no function '%.60s'; see vitals-rules(5)", name);
    struct operation call = {.code = function->code};
    if (parse_expression(parser, &call.left, err) < 0)
        return -1;
    call.right = call.left;
    if (keeps_history(call.code) && call.code < OP_LASTED &&
        (expect(parser, ",", "a comma and a length of time", err) < 0 ||
         parse_span(parser, &call.number, err) < 0))
        return -1;
    return expect(parser, ")", "')'", err) < 0 ? -1 : add(parser, call, result, err);
}

static int parse_name(struct expression_parser *parser, uint32_t *result, struct error *err)
{
    bool quoted = *parser->at == '"';
    size_t length = quoted ? strcspn(parser->at + 1, "\"") : name_length(parser->at);
    if (quoted && !parser->at[1 + length])
        return fail(err, "a double quote is not closed");
    if (length == 0)
        return parser_expected(parser, "a signal, a number or '('", err);
    char *name = mem_text(parser->at + quoted, length);
    advance(parser, length + (quoted ? 2 : 0));
    int status = !quoted && parser_accept(parser, "(")
                     ? parse_call(parser, name, result, err)
                     : parser->resolve(parser->context, name, quoted, result, err);
    free(name);
    return status;
}

static int parse_above(struct expression_parser *parser, unsigned precedence, uint32_t *result,
                       struct error *err);

static int parse_operand(struct expression_parser *parser, uint32_t *result, struct error *err)
{
    struct operation operation = {0};
    if (parser_accept(parser, "("))
        return parse_expression(parser, result, err) < 0 ? -1 : expect(parser, ")", "')'", err);
    if (parser_accept(parser, "not")) {
        if (parse_above(parser, NOT_PRECEDENCE, &operation.left, err) < 0)
            return -1;
        operation.code = OP_NOT;
        operation.right = operation.left;
        return add(parser, operation, result, err);
    }
    if (parser_accept(parser, "-")) {
        operation.code = OP_SUBTRACT;
        if (add_constant(parser, 0, &operation.left, err) < 0 ||
            parse_above(parser, SIGN_PRECEDENCE, &operation.right, err) < 0)
            return -1;
        return add(parser, operation, result, err);
    }
    if (!isdigit((unsigned char)*parser->at) && *parser->at != '.')
        return parse_name(parser, result, err);
    struct amount amount;
    return parse_amount(parser, &amount, err) < 0 ? -1
                                                  : add_constant(parser, amount.value, result, err);
}

static const struct infix *accept_infix(struct expression_parser *parser, unsigned precedence)
{
    for (const struct infix *infix = infixes; infix < infixes + COUNT_OF(infixes); infix++)
        if (infix->precedence >= precedence && parser_accept(parser, infix->token))
            return infix;
    return NULL;
}

/* Precedence climbing: reads operands and the operators that bind at least this tightly. */
static int parse_above(struct expression_parser *parser, unsigned precedence, uint32_t *result,
                       struct error *err)
{
    if (parser->depth == MAX_DEPTH)
        return fail(err, "nested more than %d deep, which is the limit", MAX_DEPTH);
    parser->depth++;
    int status = parse_operand(parser, result, err);
    for (const struct infix *infix; status == 0 && (infix = accept_infix(parser, precedence));) {
        uint32_t right;
        if ((status = parse_above(parser, infix->precedence + 1, &right, err)) == 0)
            status = add(parser,
                         (struct operation){.code = infix->code,
                                            .left = infix->swapped ? right : *result,
                                            .right = infix->swapped ? *result : right},
                         result, err);
    }
    parser->depth--;
    return status;
}

int parse_expression(struct expression_parser *parser, uint32_t *result, struct error *err)
{
    advance(parser, 0);
    return parse_above(parser, 0, result, err);
}
