#include "active/ask/prompt.h"

#include <unistd.h>

#include "active/ask/query_view.h"
#include "active/ask/questions.h"
#include "active/ask/silence_offer.h"
#include "active/ask/terminal.h"
#include "base/note.h"
#include "frame/prediction.h"
#include "label/label_layout.h"
#include "label/label_lock.h"
#include "text/escape.h"

enum { LINE_WIDTH = 78 };

/* The keys that choose a class. The letters of the commands are left out. */
static const char class_keys[] = "123456789abcdefghijklmoprtvwxz";

enum reply { REPLY_LABEL, REPLY_NO_FAULT, REPLY_EDGES, REPLY_UNDO, REPLY_QUIT, REPLY_GO_ON };

struct prompt {
    struct sink sink;
    struct sink *next;
    const struct prompt_options *options;
    struct questions questions;
    size_t at; /* the question that is being asked */
    struct context context;
    struct names columns, classes;
    struct normal_class normal;
    struct label_file label_file;
    struct terminal terminal;
    size_t expected_rows; /* of the labels file, if nobody else adds to it */
    int claim;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct prompt *prompt = (struct prompt *)sink;
    if (schema_expect(schema, KIND_PREDICTIONS, err) < 0)
        return -1;
    normal_class_bind(&prompt->normal, schema);
    for (size_t i = 0, member; i < schema->count; i++) {
        const char *name = probability_class(&schema->columns[i], &member);
        if (name)
            names_add(&prompt->classes, name);
    }
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct prompt *prompt = (struct prompt *)sink;
    struct scope span = scope_of(row);
    if (!span.node && !span.job && isnan(span.start))
        return fail(err, "the row has no node, job or time, so its label would cover all others; "
                         "keep those keys");
    if (span.node)
        names_add(&prompt->columns, "node");
    if (span.job)
        names_add(&prompt->columns, "job");
    if (span.start == span.end) {
        names_add(&prompt->columns, "time");
    } else if (!isnan(span.start) || !isnan(span.end)) {
        names_add(&prompt->columns, "start");
        names_add(&prompt->columns, "end");
    }
    normal_class_observe(&prompt->normal, row_key(row, COLUMN_PREDICTED));
    questions_add(&prompt->questions, row);
    return 0;
}

/* A first batch has no model, so the labels file and --class may be all that name the classes. */
static void observe_offered_classes(struct prompt *prompt)
{
    for (size_t i = 0; i < prompt->label_file.classes.count; i++)
        normal_class_observe(&prompt->normal, prompt->label_file.classes.items[i]);
    for (size_t i = 0; i < prompt->options->classes.count; i++)
        normal_class_observe(&prompt->normal, prompt->options->classes.items[i]);
}

/* Puts the normal class first, then those of --class, then the others by name, so that each keeps
 * its key from batch to batch. */
static void number_classes(struct prompt *prompt)
{
    struct names met = prompt->classes;
    for (size_t i = 0; i < prompt->label_file.classes.count; i++)
        names_add(&met, prompt->label_file.classes.items[i]);
    free(names_sort(&met));
    prompt->classes = (struct names){0};
    names_add(&prompt->classes, normal_class_name(&prompt->normal));
    for (size_t i = 0; i < prompt->options->classes.count; i++)
        names_add(&prompt->classes, prompt->options->classes.items[i]);
    for (size_t i = 0; i < met.count; i++)
        names_add(&prompt->classes, met.items[i]);
    names_free(&met);
}

static void add_menu(struct buf *to, const struct names *classes, const char *guess, bool has_fault,
                     bool has_edges)
{
    size_t line = to->length;
    for (size_t i = 0; i < classes->count && class_keys[i]; i++) {
        if (i > 0 && to->length - line + strlen(classes->items[i]) + 5 > LINE_WIDTH) {
            buf_add_char(to, '\n');
            line = to->length;
        }
        buf_add_text(to, to->length > line ? "   " : "");
        buf_add_char(to, class_keys[i]);
        query_view_add(to, " ", classes->items[i]);
    }
    buf_add_char(to, '\n');
    if (guess) {
        query_view_add(to, "y ", guess);
        buf_add_text(to, "   ");
    }
    buf_add_text(to, has_fault ? "0 no fault   " : "");
    buf_add_text(to, "n name a class   s skip   u undo   q quit\n");
    buf_add_text(to, has_edges ? "[ ] move the start   { } move the end   / split\n> " : "> ");
}

static bool offers_silence(const struct prompt *prompt, const struct question *question)
{
    const struct detection *fault = query_view_fault(&prompt->context, question);
    return prompt->options->silences && fault && fault->origin == BY_CHECK &&
           is_fault(fault->assessment);
}

static void show_question(const struct prompt *prompt, const struct question *question)
{
    struct buf text = {0};
    buf_add_format(&text, "\n[%zu/%zu] ", prompt->at + 1, prompt->questions.count);
    query_view_add_heading(&text, question->query);
    struct scope span = scope_of(question->query);
    const char *earlier = label_file_overlap(&prompt->label_file, &span);
    if (earlier) {
        query_view_add(&text, "It overlaps a span labelled ", earlier);
        buf_add_text(&text, "; there, your label will hold.\n");
    }
    if (prompt->options->windows)
        query_view_add_evidence(&text, &prompt->context, question, prompt->options->metrics,
                                prompt->terminal.is_utf8);
    buf_add_char(&text, '\n');
    add_menu(&text, &prompt->classes, query_view_guess(&prompt->context, question, &prompt->normal),
             offers_silence(prompt, question), question_has_edges(question));
    terminal_show(&prompt->terminal, buf_text(&text));
    buf_free(&text);
}

static const char *ask_for_name(struct prompt *prompt)
{
    struct buf typed = {0}, name = {0};
    const char *label = NULL;
    terminal_show(&prompt->terminal, "class: ");
    if (terminal_line(&prompt->terminal, &typed)) {
        add_as_utf8(&name, typed.data, typed.length);
        size_t number = names_add(&prompt->classes, buf_text(&name));
        label = prompt->classes.items[number];
    }
    terminal_show(&prompt->terminal, "\n> ");
    buf_free(&typed);
    buf_free(&name);
    return label;
}

/* Returns the latest question that has an answer, or NOT_FOUND. */
static size_t latest_answered(const struct prompt *prompt)
{
    size_t at = prompt->at - 1;
    while (at != NOT_FOUND && !prompt->questions.items[at].label)
        at--;
    return at;
}

static bool edits_edges(struct prompt *prompt, int key)
{
    if (key <= 0 || !strchr("[]{}/", key) ||
        !question_has_edges(&prompt->questions.items[prompt->at]))
        return false;
    if (key == '/')
        questions_split(&prompt->questions, prompt->at);
    else
        questions_move_edge(&prompt->questions, prompt->at, key == '{' || key == '}',
                            key == '[' || key == '{' ? -1 : 1);
    return true;
}

/* A guess becomes a class of the menu, which then owns its text. */
static const char *take_guess(struct prompt *prompt)
{
    const char *guess =
        query_view_guess(&prompt->context, &prompt->questions.items[prompt->at], &prompt->normal);
    size_t number = guess ? names_add(&prompt->classes, guess) : NOT_FOUND;
    return guess ? prompt->classes.items[number] : NULL;
}

static enum reply await_reply(struct prompt *prompt, const char **label)
{
    show_question(prompt, &prompt->questions.items[prompt->at]);
    for (*label = NULL; !*label;) {
        int key = terminal_key(&prompt->terminal);
        const char *place = key > 0 ? strchr(class_keys, key) : NULL;
        if (key == KEY_END || key == 'q')
            return REPLY_QUIT;
        if (key == 'u' && latest_answered(prompt) != NOT_FOUND)
            return REPLY_UNDO;
        if (edits_edges(prompt, key))
            return REPLY_EDGES;
        if (key == 's')
            *label = LABEL_SKIP;
        else if (key == 'y')
            *label = take_guess(prompt);
        else if (key == '0' && offers_silence(prompt, &prompt->questions.items[prompt->at]))
            return *label = prompt->classes.items[0], REPLY_NO_FAULT;
        else if (key == 'n')
            *label = ask_for_name(prompt);
        else if (place && (size_t)(place - class_keys) < prompt->classes.count)
            *label = prompt->classes.items[place - class_keys];
    }
    return REPLY_LABEL;
}

static enum reply offer_final_undo(const struct prompt *prompt)
{
    if (!prompt->terminal.is_tty || latest_answered(prompt) == NOT_FOUND)
        return REPLY_GO_ON;
    terminal_show(&prompt->terminal,
                  "\nThat was the last.   u undo   q quit   any other key goes on\n> ");
    int key = terminal_key(&prompt->terminal);
    return key == 'u' ? REPLY_UNDO : key == 'q' || key == KEY_END ? REPLY_QUIT : REPLY_GO_ON;
}

static int record_answer(struct prompt *prompt, const char *label, struct error *err)
{
    struct question *question = &prompt->questions.items[prompt->at++];
    if (label_file_add(&prompt->label_file, question->query, label, &question->line, err) < 0)
        return -1;
    question->label = label;
    prompt->expected_rows += question->line != NULL;
    return 0;
}

static int undo_answer(struct prompt *prompt, struct error *err)
{
    struct question *question = &prompt->questions.items[prompt->at = latest_answered(prompt)];
    if (question->line && label_file_undo(&prompt->label_file, question->line, err) < 0)
        return -1;
    prompt->expected_rows -= question->line != NULL;
    replace_text(&question->line, NULL);
    question->label = NULL;
    return 0;
}

/* Asks about the middle, as whoever answered may have moved the edges. */
static bool is_answered(const struct prompt *prompt, const struct question *question)
{
    struct scope middle = scope_of(question->query);
    middle.start = middle.end = (middle.start + middle.end) / 2;
    return labels_most_of(prompt->label_file.labels, &middle) != NULL;
}

/* Moves on to a question that nobody else has on the screen, or has answered meanwhile. */
static int claim_question(struct prompt *prompt, struct error *err)
{
    for (; prompt->at < prompt->questions.count; prompt->at++) {
        const struct question *question = &prompt->questions.items[prompt->at];
        struct scope scope = scope_of(question->query);
        if (!label_claim(prompt->options->labels, &scope, &prompt->claim))
            continue;
        if (label_file_reload(&prompt->label_file, err) < 0)
            return -1;
        if (prompt->label_file.count == prompt->expected_rows || question->was_answered ||
            !is_answered(prompt, question))
            break;
    }
    for (size_t i = 0; i < prompt->label_file.classes.count; i++)
        names_add(&prompt->classes, prompt->label_file.classes.items[i]);
    return 0;
}

static void echo_reply(const struct prompt *prompt, const char *text)
{
    struct buf echo = {0};
    add_printable_text(&echo, text);
    buf_add_char(&echo, '\n');
    terminal_show(&prompt->terminal, buf_text(&echo));
    buf_free(&echo);
}

static int offer_silence(struct prompt *prompt, const struct question *question, struct error *err)
{
    const struct prompt_options *options = prompt->options;
    const struct investigation *surveyed = &prompt->context.survey.investigation;
    struct buf silence = {0}, text = {0};
    int status =
        add_narrowest_silence(&silence, query_view_fault(&prompt->context, question),
                              surveyed->nodes[question->place.node].name, &options->samples, err);
    if (status == 0) {
        query_view_add(&text, "This would lower it to info from now on:\n    ", buf_text(&silence));
        query_view_add(&text, "\ny add it to ", options->silences);
        buf_add_text(&text, "   any other key does not\n> ");
        terminal_show(&prompt->terminal, buf_text(&text));
        bool is_taken = terminal_key(&prompt->terminal) == 'y';
        echo_reply(prompt, is_taken ? "added" : "not added");
        status = is_taken ? append_silence(options->silences, buf_text(&silence), err) : 0;
    }
    buf_free(&silence);
    buf_free(&text);
    return status;
}

static int ask_all(struct prompt *prompt, struct error *err)
{
    for (enum reply reply = REPLY_GO_ON;;) {
        const char *label = NULL;
        if (reply != REPLY_EDGES && claim_question(prompt, err) < 0)
            return -1;
        reply = prompt->at < prompt->questions.count ? await_reply(prompt, &label)
                                                     : offer_final_undo(prompt);
        if ((reply <= REPLY_NO_FAULT && record_answer(prompt, label, err) < 0) ||
            (reply == REPLY_UNDO && undo_answer(prompt, err) < 0))
            return -1;
        echo_reply(prompt, reply == REPLY_UNDO ? "undone" : text_or(label, ""));
        if (reply == REPLY_NO_FAULT &&
            offer_silence(prompt, &prompt->questions.items[prompt->at - 1], err) < 0)
            return -1;
        *prompt->options->has_quit = reply == REPLY_QUIT;
        if (reply == REPLY_QUIT || reply == REPLY_GO_ON)
            return 0;
    }
}

static int ask_person(struct prompt *prompt, struct error *err)
{
    const struct prompt_options *options = prompt->options;
    struct questions *questions = &prompt->questions;
    if (terminal_open(&prompt->terminal, options->keys, err) < 0)
        return -1;
    int status = label_file_open(&prompt->label_file, options->labels, &prompt->columns, err);
    observe_offered_classes(prompt);
    if (status == 0 && options->windows)
        status = context_read(&prompt->context, options->windows, questions->items,
                              questions->count, &prompt->label_file, &prompt->normal, err);
    if (status == 0) {
        prompt->expected_rows = prompt->label_file.count;
        for (size_t i = 0; i < questions->count; i++)
            questions->items[i].was_answered = is_answered(prompt, &questions->items[i]);
        number_classes(prompt);
        terminal_discard_keys(&prompt->terminal);
        status = ask_all(prompt, err);
    }
    terminal_close(&prompt->terminal);
    return status;
}

static int ask_oracle(struct prompt *prompt, struct error *err)
{
    struct labels *oracle = labels_load(prompt->options->oracle, err);
    int status = oracle ? label_file_open(&prompt->label_file, prompt->options->labels,
                                          &prompt->columns, err)
                        : -1;
    while (status == 0 && prompt->at < prompt->questions.count) {
        struct scope scope = scope_of(prompt->questions.items[prompt->at].query);
        size_t number =
            names_add(&prompt->classes, text_or(labels_most_of(oracle, &scope), LABEL_SKIP));
        status = record_answer(prompt, prompt->classes.items[number], err);
    }
    labels_free(oracle);
    return status;
}

static int write_answers(const struct prompt *prompt, struct error *err)
{
    struct schema *schema = label_layout_schema(&prompt->columns);
    struct field *fields = NEW(struct field, schema->count);
    int status = sink_header(prompt->next, schema, err);
    for (size_t i = 0; i < prompt->at && status == 0; i++) {
        const struct row *query = prompt->questions.items[i].query;
        if (!prompt->questions.items[i].label)
            continue;
        for (size_t column = 0; column < schema->count; column++) {
            size_t slot = schema_field(query->schema, schema->columns[column].name);
            fields[column] = slot == NOT_FOUND ? MISSING_FIELD : query->fields[slot];
        }
        fields[schema_field(schema, "label")].text = prompt->questions.items[i].label;
        status = sink_row(prompt->next, &(struct row){schema, fields, NULL}, err);
    }
    free(fields);
    schema_release(schema);
    return status;
}

static int finish(struct sink *sink, struct error *err)
{
    struct prompt *prompt = (struct prompt *)sink;
    names_add(&prompt->columns, "label");
    if (prompt->questions.count == 0)
        note("there is nothing to ask");
    else if ((prompt->options->oracle ? ask_oracle : ask_person)(prompt, err) < 0)
        return -1;
    return write_answers(prompt, err);
}

static void release(struct sink *sink)
{
    struct prompt *prompt = (struct prompt *)sink;
    questions_free(&prompt->questions);
    context_free(&prompt->context);
    names_free(&prompt->columns);
    names_free(&prompt->classes);
    normal_class_free(&prompt->normal);
    label_file_close(&prompt->label_file);
    if (prompt->claim >= 0)
        close(prompt->claim);
    free(prompt);
}

struct sink *prompt_new(const struct prompt_options *options, struct sink *next)
{
    struct prompt *prompt = NEW(struct prompt, 1);
    *prompt = (struct prompt){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .next = next,
        .options = options,
        .claim = -1,
        .normal.given = options->healthy};
    return &prompt->sink;
}
