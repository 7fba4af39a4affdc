#include "report/board.h"

#include "base/note.h"
#include "base/sort.h"
#include "frame/prediction.h"
#include "text/escape.h"
#include "text/hostlist.h"
#include "text/timestamp.h"
#include "text/units.h"

struct board_node {
    const char *name;
    char *verdict, *evidence; /* NULL while it is healthy */
    struct assessment assessment;
    double since;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct board *board = (struct board *)sink;
    board->keys = key_slots_of(schema);
    board->evidence = evidence_slots_of(schema);
    board->verdict_slot = prediction_columns_of(schema).predicted_slot;
    board->is_of_steps = has_step_verdicts(schema);
    normal_class_bind(&board->normal, schema);
    return board->verdict_slot == NOT_FOUND
               ? fail(err,
                      "there is no column 'predicted'; give it the rows of tscheck or rfpredict")
               : 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct board *board = (struct board *)sink;
    (void)err;
    const char *verdict = row_text(row, board->verdict_slot);
    if (!verdict)
        return 0;
    size_t known = board->nodes.count,
           number = names_add(&board->nodes, text_or(row_text(row, board->keys.node), "this node"));
    if (number == known)
        RESERVE(board->states, board->capacity, known + 1)
    [number] = (struct board_node){.name = board->nodes.items[number]};
    struct board_node *node = &board->states[number];
    struct evidence evidence = row_evidence(row, &board->evidence);
    struct span span = row_span(row, &board->keys);
    board->time = fmax(board->time, span.end);
    normal_class_observe(&board->normal, verdict);
    if (normal_class_is(&board->normal, verdict))
        verdict = NULL;
    if (!same_text(node->verdict, verdict)) {
        replace_text(&node->verdict, verdict);
        node->since = fmin(evidence.since, span.start);
    }
    node->assessment = verdict ? assess_verdict(verdict, evidence.assessment, board->is_of_steps)
                               : (struct assessment){0};
    replace_text(&node->evidence, verdict ? evidence.sentence : NULL);
    return 0;
}

void board_init(struct board *board, const char *normal)
{
    *board = (struct board){
        .sink = {.header = take_header, .row = take_row}, .normal.given = normal, .time = NAN};
}

static int compare_faults(const struct board_node *a, const struct board_node *b)
{
    return compare_assessments(b->assessment, a->assessment) ?: strcmp(a->verdict, b->verdict) ?: ORDER(a->assessment.scope, b->assessment.scope);
}

static int by_fault_and_age(const void *left, const void *right)
{
    const struct board_node *a = left, *b = right;
    return compare_faults(a, b) ?: ORDER(a->since, b->since) ?: strcmp(a->name, b->name);
}

/* Takes the text out of `line`, and cuts it to the width. */
static void add_cut(struct buf *to, struct buf *line, size_t columns)
{
    size_t start = to->length;
    add_printable_text(to, buf_text(line));
    while (columns && display_width(buf_text(to) + start) >= columns)
        while ((to->data[--to->length] & 0xc0) == 0x80)
            continue;
    buf_add_char(to, '\n');
    line->length = 0;
}

static void add_fault(struct buf *to, const struct board *board, const struct board_node *first,
                      const struct board_node *end, size_t columns)
{
    struct buf line = {0};
    struct names hosts = {0};
    for (const struct board_node *node = first; node < end; node++)
        names_add(&hosts, node->name);
    buf_add_format(&line, "%s on ", first->verdict);
    add_short_hostlist(&line, &hosts);
    if (board->time > first->since) {
        buf_add_text(&line, ", for ");
        add_rounded_duration(&line, board->time - first->since);
    }
    buf_add_text(&line, ". ");
    add_assessment_words(&line, first->assessment);
    add_cut(to, &line, columns);
    buf_add_format(&line, "   %s%s%s", hosts.count > 1 && first->evidence ? first->name : "",
                   hosts.count > 1 && first->evidence ? ": " : "", text_or(first->evidence, ""));
    if (first->evidence)
        add_cut(to, &line, columns);
    names_free(&hosts);
    buf_free(&line);
}

void add_board(struct buf *to, const struct board *board, size_t columns, size_t lines)
{
    size_t nodes = board->nodes.count, count = 0, critical = 0, shown = 0;
    struct board_node *faulty = NEW(struct board_node, nodes + 1);
    for (const struct board_node *node = board->states; node != board->states + nodes; node++) {
        critical += node->assessment.severity == SEVERITY_CRITICAL;
        if (node->verdict)
            faulty[count++] = *node;
    }
    qsort(faulty, count, sizeof *faulty, by_fault_and_age);
    struct buf line = {0};
    char time[TIME_TEXT_BYTES];
    buf_add_format(&line, "%zu node%s: %zu critical, %zu with a warning, %zu with no alarm", nodes,
                   plural(nodes), critical, count - critical, nodes - count);
    if (!isnan(board->time))
        buf_add_format(&line, ", at %s", format_time(floor(board->time), time));
    add_cut(to, &line, columns);
    buf_add_text(to, count ? "\n" : "");
    const struct board_node *first = faulty, *end = faulty;
    for (; first < faulty + count && (!lines || 2 * ++shown + 4 <= lines); first = end) {
        while (end < faulty + count && compare_faults(first, end) == 0)
            end++;
        add_fault(to, board, first, end, columns);
    }
    if (first < faulty + count)
        buf_add_format(to, "And %zu more.\n", (size_t)(faulty + count - first));
    buf_free(&line);
    free(faulty);
}

void board_free(struct board *board)
{
    for (size_t i = 0; i < board->nodes.count; i++) {
        free(board->states[i].verdict);
        free(board->states[i].evidence);
    }
    free(board->states);
    names_free(&board->nodes);
    normal_class_free(&board->normal);
}
