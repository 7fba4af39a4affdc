#include "detect/check/sentence.h"

#include "text/units.h"

static const struct {
    const char *word;
    enum piece_kind kind;
} forms[] = {{"percent", PIECE_PERCENT}, {"bytes", PIECE_BYTES}, {"duration", PIECE_DURATION}},
  subjects[] = {{"elapsed", PIECE_ELAPSED}, {"device", PIECE_DEVICE}, {"process", PIECE_PROCESS}};

/* Reads what stands between braces, and stops at the closing one. */
static int parse_value(struct expression_parser *parser, struct piece *piece, struct error *err)
{
    parser->at += strspn(parser->at, " \t");
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        if (parser_accept(parser, subjects[i].word)) {
            piece->kind = subjects[i].kind;
            return 0;
        }
    }
    piece->kind = PIECE_NUMBER;
    if (parse_expression(parser, &piece->operation, err) < 0)
        return -1;
    if (!parser_accept(parser, "as"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (parser_accept(parser, forms[i].word)) {
            piece->kind = forms[i].kind;
            return 0;
        }
    }
    return parser_expected(parser, "percent, bytes or duration", err);
}

void sentence_mark_operations(const struct sentence *sentence, bool *flags)
{
    for (size_t i = 0; i < sentence->count; i++)
        if (sentence->pieces[i].operation != NO_OPERATION)
            flags[sentence->pieces[i].operation] = true;
    for (size_t i = 0; i < sentence->deferred_count; i++)
        flags[sentence->deferred[i]] = true;
}

static void list_deferred(struct sentence *sentence, const struct expression_program *program)
{
    bool *is_needed = NEW(bool, program->count + 1);
    sentence_mark_operations(sentence, is_needed);
    for (size_t i = program->count; i-- > 0;) {
        const struct operation *op = &program->operations[i];
        is_needed[i] &= op->is_deferred;
        if (is_needed[i])
            is_needed[op->left] = is_needed[op->right] = true;
    }
    for (uint32_t i = 0; i < program->count; i++) {
        if (!is_needed[i])
            continue;
        RESIZE(sentence->deferred, sentence->deferred_count + 1);
        sentence->deferred[sentence->deferred_count++] = i;
    }
    free(is_needed);
}

int sentence_parse(struct sentence *sentence, struct expression_parser *parser, struct error *err)
{
    bool is_open = false;
    size_t capacity = 0;
    if (!*parser->at)
        return parser_expected(parser, "a sentence", err);
    while (*parser->at) {
        struct piece piece = {PIECE_TEXT, NO_OPERATION, NULL};
        size_t length = strcspn(parser->at, "{}[]");
        if (length > 0) {
            piece.text = mem_text(parser->at, length);
            parser->at += length;
        } else if (*parser->at == '{') {
            parser->at++;
            if (parse_value(parser, &piece, err) < 0)
                return -1;
            if (*parser->at != '}')
                return parser_expected(parser, "'}'", err);
            parser->at++;
        } else if (*parser->at == (is_open ? ']' : '[')) {
            piece.kind = (is_open = !is_open) ? PIECE_OPEN : PIECE_CLOSE;
            parser->at++;
        } else {
            return fail(err, "the sentence has a stray '%c'", *parser->at);
        }
        RESERVE(sentence->pieces, capacity, sentence->count + 1)[sentence->count] = piece;
        sentence->count++;
    }
    list_deferred(sentence, parser->program);
    return is_open ? parser_expected(parser, "']'", err) : 0;
}

/* These two return whether the value is known. */
static bool add_name(struct buf *to, const char *name, const char *fallback)
{
    bool is_known = name && *name;
    buf_add_text(to, is_known ? name : fallback);
    return is_known;
}

static bool add_amount(struct buf *to, enum piece_kind kind, double value)
{
    if (!isfinite(value))
        buf_add_char(to, '?');
    else if (kind == PIECE_BYTES)
        add_rounded_bytes(to, value);
    else if (kind == PIECE_DURATION)
        add_rounded_duration(to, value);
    else
        add_rounded_number(to, kind == PIECE_PERCENT ? 100 * value : value);
    buf_add_text(to, kind == PIECE_PERCENT ? "%" : "");
    return isfinite(value);
}

void sentence_write(const struct sentence *sentence, const struct sentence_subject *subject,
                    struct buf *to)
{
    size_t opened_at = 0;
    bool is_whole = true;
    for (size_t i = 0; i < sentence->count; i++) {
        const struct piece *piece = &sentence->pieces[i];
        switch (piece->kind) {
        case PIECE_TEXT:
            buf_add_text(to, piece->text);
            break;
        case PIECE_OPEN:
            opened_at = to->length;
            is_whole = true;
            break;
        case PIECE_CLOSE:
            to->length = is_whole ? to->length : opened_at;
            break;
        case PIECE_ELAPSED:
            add_rounded_duration(to, subject->elapsed);
            break;
        case PIECE_DEVICE:
            is_whole &= add_name(to, subject->device_name, "a device");
            break;
        case PIECE_PROCESS:
            is_whole &= add_name(to, subject->process, "a process");
            break;
        default:
            is_whole &=
                add_amount(to, piece->kind,
                           *evaluator_value(subject->values, piece->operation, subject->device));
        }
    }
}

void sentence_free(struct sentence *sentence)
{
    for (size_t i = 0; i < sentence->count; i++)
        free(sentence->pieces[i].text);
    free(sentence->pieces);
    free(sentence->deferred);
}
