#include "format/csv/pieces.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/batch_ring.h"
#include "base/cpu.h"
#include "base/stop.h"
#include "format/csv/span_skip.h"

/* A piece's text and rows take about this much, so that they stay in the cache. */
enum {
    PIECE_BYTES = 256 << 10,
    LEAST_LINES = 4,
    LEAST_FILE_BYTES = 2 << 20,
    LONGEST_LINE = 1 << 20
};
/* More threads would wait for the one that takes the rows. A fleet may have a file for each node.
 */
enum { MOST_THREADS = 4, MOST_FILES = 4 };

struct parsed_line {
    uint32_t start, length, end; /* in the piece's text; `end` is past the line break */
    enum plain_line kind;
};

struct piece {
    _Alignas(CACHE_LINE) uint64_t offset; /* of its text, which starts a byte early */
    char *text;
    struct parsed_line *lines;
    size_t count;
    struct csv_row rows; /* one after another */
    bool is_whole;       /* else the reader must take the line after its last */
};

struct csv_pieces {
    struct input *in;
    int fd;
    struct plain_form form;
    size_t threads, piece_count;
    /* A piece has the lines that start in `step` bytes. One that passes the other two limits is
     * left to the reader. */
    size_t step, read_bytes, most_lines;
    struct batch_ring *ring;
    struct piece *pieces; /* by slot, then by thread */
    char gap[CACHE_LINE];
    uint64_t ahead, position; /* where the next piece starts, and the next line */
    size_t at, line, row;     /* the piece that is being read, and the places in it */
};

static atomic_uint files_in_pieces;

enum plain_line csv_read_plain_line(const struct plain_form *form, const struct line *line,
                                    struct csv_row *row)
{
    if (form->needed_span && csv_is_outside_span(form->layout, line, form->separator,
                                                 form->time_slot, *form->needed_span))
        return LINE_IS_UNNEEDED;
    return csv_row_from_plain_line(row, form->layout, line, form->separator) ? LINE_IS_ROW
                                                                             : LINE_IS_OTHER;
}

static struct csv_row row_at(const struct piece *piece, const struct schema *schema, size_t row)
{
    return (struct csv_row){piece->rows.fields + row * schema->field_count,
                            piece->rows.cells + row * schema->width * schema->depth,
                            piece->rows.texts};
}

static void parse_lines(const struct csv_pieces *self, struct piece *piece, size_t length)
{
    const struct schema *schema = self->form.layout->schema;
    const char *text = piece->text, *end = memchr(text, '\n', length);
    for (size_t rows = 0; end && end < text + self->step;) {
        struct line line = {.text = end + 1};
        if (piece->count == self->most_lines ||
            !(end = memchr(line.text, '\n', (size_t)(text + length - line.text))))
            return;
        line.length = (size_t)(end - line.text) - (end[-1] == '\r');
        struct csv_row row = row_at(piece, schema, rows);
        row.texts.length = (size_t)(line.text - text);
        enum plain_line kind = csv_read_plain_line(&self->form, &line, &row);
        if (kind == LINE_IS_OTHER)
            return;
        rows += kind == LINE_IS_ROW;
        piece->lines[piece->count++] = (struct parsed_line){
            (uint32_t)(line.text - text), (uint32_t)line.length, (uint32_t)(end + 1 - text), kind};
    }
    piece->is_whole = end != NULL;
}

/* The last consumer of a ring only marks a batch as done. If a read fails, the reader will tell. */
static void parse_piece(void *context, size_t consumer, size_t slot)
{
    struct csv_pieces *self = context;
    if (consumer == self->threads)
        return;
    struct piece *piece = &self->pieces[slot * self->threads + consumer];
    piece->count = 0;
    piece->is_whole = false;
    ssize_t length = pread(self->fd, piece->text, self->read_bytes, (off_t)piece->offset);
    if (length > 0)
        parse_lines(self, piece, (size_t)length);
}

/* Has the slot that was just read parsed again further on, and goes to the next. */
static void submit(struct csv_pieces *self, size_t slot)
{
    for (size_t i = 0; i < self->threads; i++, self->ahead += self->step)
        self->pieces[slot * self->threads + i].offset = self->ahead - 1;
    self->at = batch_ring_submit(self->ring) * self->threads;
}

static void size_pieces(struct csv_pieces *self, size_t line_bytes)
{
    const struct schema *schema = self->form.layout->schema;
    size_t cells = schema->width * schema->depth;
    size_t row_bytes = cells * sizeof(union cell) + schema->field_count * sizeof(struct field);
    size_t lines = max_size(PIECE_BYTES / (2 * line_bytes + row_bytes + sizeof(struct parsed_line)),
                            LEAST_LINES);
    self->step = lines * line_bytes;
    self->read_bytes = self->step + 2 * line_bytes + 1024;
    self->most_lines = 2 * lines;
    self->pieces = mem_aligned(self->piece_count, sizeof *self->pieces);
    /* A thread that allocates would get an arena, which counts against a limit on memory. */
    for (struct piece *piece = self->pieces; piece < self->pieces + self->piece_count; piece++) {
        *piece = (struct piece){
            .text = NEW(char, self->read_bytes),
            .lines = NEW(struct parsed_line, self->most_lines),
            .rows = {.fields = NEW(struct field, self->most_lines * schema->field_count + 1),
                     .cells = NEW(union cell, self->most_lines * cells + 1)}};
        buf_room(&piece->rows.texts, self->read_bytes + 1);
    }
}

struct csv_pieces *csv_pieces_start(struct input *in, struct plain_form form, size_t line_bytes,
                                    unsigned threads)
{
    uint64_t position;
    if (threads < 2 || !input_position(in, &position) || position + LEAST_FILE_BYTES > in->size ||
        line_bytes > LONGEST_LINE)
        return NULL;
    if (files_in_pieces++ >= MOST_FILES) {
        files_in_pieces--;
        return NULL;
    }
    struct csv_pieces *self = NEW(struct csv_pieces, 1);
    *self = (struct csv_pieces){
        in, in->fd, form, min_size(threads, MOST_THREADS), .ahead = position, .position = position};
    self->ring = batch_ring_new((unsigned)self->threads, self->threads + 1, parse_piece, self);
    size_t slots = batch_ring_slots(self->ring);
    self->piece_count = slots * self->threads;
    size_pieces(self, line_bytes);
    for (size_t slot = 0; slot < slots; slot++)
        submit(self, slot);
    return self;
}

enum plain_line csv_pieces_next(struct csv_pieces *self, struct line *line, struct row *row)
{
    const struct piece *piece;
    while (self->line == (piece = &self->pieces[self->at])->count) {
        if (!piece->is_whole || stop_requested())
            return LINE_IS_OTHER;
        self->in->bytes_read = self->position;
        self->line = self->row = 0;
        if (++self->at % self->threads == 0)
            submit(self, self->at / self->threads - 1);
    }
    const struct parsed_line *parsed = &piece->lines[self->line++];
    *line = (struct line){.text = piece->text + parsed->start, .length = parsed->length};
    self->position = piece->offset + parsed->end;
    if (parsed->kind == LINE_IS_ROW) {
        struct csv_row own = row_at(piece, self->form.layout->schema, self->row++);
        *row = (struct row){self->form.layout->schema, own.fields, own.cells};
    }
    return parsed->kind;
}

void csv_pieces_stop(struct csv_pieces *self)
{
    if (!self)
        return;
    batch_ring_free(self->ring);
    input_seek(self->in, self->position);
    for (struct piece *piece = self->pieces; piece < self->pieces + self->piece_count; piece++) {
        free(piece->text);
        free(piece->lines);
        csv_row_free(&piece->rows);
    }
    free(self->pieces);
    free(self);
    files_in_pieces--;
}
