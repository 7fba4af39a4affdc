#include "stream/sequencer.h"

#include "base/mem.h"
#include "base/names.h"
#include "base/note.h"
#include "frame/keys.h"
#include "text/timestamp.h"

/* A step of more than this many periods is a jump. So many steps tell how a file starts. */
enum { JUMP_PERIODS = 5, OPENING_STEPS = 3 };
/* A row is no longer doubted once a node has so many rows behind it, or all have the last. */
enum { PATIENCE_OF_PIPE = 3, PATIENCE_OF_FILE = 8, MOST_QUEUED = 16384 };
enum { MOST_SPANS = 64 };

/* Smaller times count from the start of a run, so two files may share them. */
static const double earliest_date = 1e8;

/* A pipe's second row does not wait for the third, unless it comes after more than this. */
static const double longest_trusted_step = 60;

enum fate { KEPT, DOUBTED, DROPPED };

struct entry {
    struct row *row;
    size_t node;
    enum fate fate;
};

/* A node's course in the present file. Entries are numbered from 1. */
struct course {
    size_t rows, steps, queued;
    double last, period; /* of the rows that are accepted */
    double opening[OPENING_STEPS];
    size_t first, held; /* the entries that are in doubt, or 0 */
    double first_time, held_time;
};

struct node {
    struct course course;
    struct span *covered; /* with no jump, by the earlier files and then by this one */
    size_t covered_count, covered_earlier, hint;
};

struct sequencer {
    bool trusts_nodes;
    struct names names;
    struct node *nodes;
    struct schema *schema;
    struct key_slots keys;
    const struct input *in;

    struct entry *queue; /* from `head` on */
    size_t head, count, capacity, numbered;
    struct row *given;
    struct row **reversed; /* what is left of a file that is newest first */
    size_t reversed_count, reversed_capacity;
    struct row *opening_row; /* of the latest file */
    bool has_rows, is_copy, knows_direction, runs_backwards, has_ended;
    size_t strays, repeats;
};

struct sequencer *sequencer_new(bool trusts_nodes)
{
    struct sequencer *self = NEW(struct sequencer, 1);
    self->trusts_nodes = trusts_nodes;
    return self;
}

void sequencer_free(struct sequencer *self)
{
    if (!self)
        return;
    note_total(self->strays, "rows were far from those around them");
    if (self->repeats)
        note("skipped %zu row%s of times that an earlier file has; if the files are of different "
             "nodes, give --node-from",
             self->repeats, plural(self->repeats));
    for (size_t i = self->head; i < self->count; i++)
        row_free(self->queue[i].row);
    while (self->reversed_count > 0)
        row_free(self->reversed[--self->reversed_count]);
    for (size_t i = 0; i < self->names.count; i++)
        free(self->nodes[i].covered);
    row_free(self->given);
    row_free(self->opening_row);
    schema_release(self->schema);
    names_free(&self->names);
    free(self->nodes);
    free(self->queue);
    free(self->reversed);
    free(self);
}

/* An entry that has left the queue is past doubt. */
static void settle(struct sequencer *self, size_t *number, bool is_stray, double time)
{
    size_t behind = self->numbered - *number;
    struct entry *entry = *number && behind < self->count - self->head
                              ? &self->queue[self->count - 1 - behind]
                              : NULL;
    *number = 0;
    if (!entry || entry->fate != DOUBTED)
        return;
    entry->fate = is_stray ? DROPPED : KEPT;
    char text[TIME_TEXT_BYTES];
    if (is_stray)
        note_tally(&self->strays, "%s: skipped a row at %s, which is far from those around it",
                   self->in->name, format_time(time, text));
}

static void judge_opening(struct sequencer *self, struct course *course)
{
    const double *steps = course->opening;
    self->runs_backwards |= !self->knows_direction && steps[0] < 0 && steps[1] < 0 && steps[2] < 0;
    self->knows_direction = true;
    bool is_stray = fabs(steps[0]) > JUMP_PERIODS * fmax(fabs(steps[1]), fabs(steps[2]));
    if (!self->runs_backwards)
        settle(self, &course->first, is_stray, course->first_time);
}

/* A pipe may jump without end, so only so many spans are kept. */
static void start_cover(struct node *node, double time)
{
    node->covered_count += node->covered_count < node->covered_earlier + MOST_SPANS;
    RESIZE(node->covered, node->covered_count)[node->covered_count - 1] = (struct span){time, time};
}

static void accept_time(struct sequencer *self, struct node *node, double time)
{
    struct course *course = &node->course;
    double step = time - course->last;
    struct span *latest = &node->covered[node->covered_count - 1];
    if (step >= 0 && (course->steps == 0 || step <= JUMP_PERIODS * course->period))
        latest->end = time;
    else if (time < latest->start || time > latest->end)
        start_cover(node, time);
    course->last = time;
    if (step == 0)
        return;
    course->period = fabs(step);
    if (course->steps < OPENING_STEPS)
        course->opening[course->steps] = step;
    if (++course->steps == OPENING_STEPS)
        judge_opening(self, course);
}

/* Returns whether the row is in doubt, as the entry that it is about to become. */
static bool follow(struct sequencer *self, struct node *node, double time)
{
    struct course *course = &node->course;
    if (course->rows++ == 0) {
        start_cover(node, time);
        course->last = course->first_time = time;
        course->first = self->in->live ? 0 : self->numbered + 1;
        return course->first;
    }
    if (course->held) {
        /* The row after a stray one goes on two periods from the one before. */
        bool is_stray =
            JUMP_PERIODS * fabs(time - course->last) < 2 * fabs(course->held_time - course->last);
        settle(self, &course->held, is_stray, course->held_time);
        if (!is_stray)
            accept_time(self, node, course->held_time);
    }
    double step = fabs(time - course->last);
    double usual = course->steps > 0 ? JUMP_PERIODS * course->period
                   : self->in->live  ? longest_trusted_step
                                     : 0;
    if (step > usual) {
        course->held = self->numbered + 1;
        course->held_time = time;
        return true;
    }
    accept_time(self, node, time);
    return false;
}

static bool was_covered(struct node *node, double time)
{
    for (size_t tried = 0; tried < node->covered_earlier; tried++) {
        struct span span = node->covered[node->hint];
        if (time >= span.start && time <= span.end)
            return true;
        node->hint = (node->hint + 1) % node->covered_earlier;
    }
    return false;
}

/* Files that name no node are of the same one if they start with the same row. */
static void open_file(struct sequencer *self, const struct row *row, double time)
{
    const struct row *before = self->opening_row;
    self->is_copy = before && schema_equal(before->schema, row->schema) &&
                    row_time(before, self->keys.time) == time && row->schema->width > 0 &&
                    !memcmp(before->cells, row->cells, row->schema->width * sizeof *row->cells);
    row_free(self->opening_row);
    self->opening_row = row_clone(row);
    self->has_rows = true;
}

static struct node *node_of(struct sequencer *self, const char *name)
{
    size_t known = self->names.count, number = names_add(&self->names, text_or(name, ""));
    if (number == known)
        RESIZE(self->nodes, known + 1)[number] = (struct node){0};
    return &self->nodes[number];
}

/* Returns whether the row can leave at once. */
static bool take_row(struct sequencer *self, const struct row *row)
{
    if (row->schema != self->schema) {
        schema_assign(&self->schema, row->schema);
        self->keys = key_slots_of(row->schema);
    }
    double time = row_time(row, self->keys.time);
    const char *name = row_text(row, self->keys.node);
    struct node *node = node_of(self, name);
    if (!self->has_rows)
        open_file(self, row, time);
    if (self->trusts_nodes && (name || self->is_copy) && time >= earliest_date &&
        was_covered(node, time)) {
        self->repeats++;
        return false;
    }
    bool is_doubted = isfinite(time) && follow(self, node, time);
    if (!is_doubted && self->head == self->count && !self->runs_backwards)
        return true;
    RESERVE(self->queue, self->capacity, self->count + 1)
    [self->count] =
        (struct entry){row_clone(row), (size_t)(node - self->nodes), is_doubted ? DOUBTED : KEPT};
    self->count++;
    self->numbered++;
    bool is_overdue =
        ++node->course.queued >= (self->in->live ? PATIENCE_OF_PIPE : PATIENCE_OF_FILE) ||
        self->count - self->head >= MOST_QUEUED;
    if (is_overdue && self->queue[self->head].fate == DOUBTED)
        self->queue[self->head].fate = KEPT;
    return false;
}

/* Returns whether it has given a row. */
static bool release_row(struct sequencer *self, struct row *row)
{
    while (self->head < self->count &&
           (self->queue[self->head].fate != DOUBTED || self->has_ended)) {
        struct entry entry = self->queue[self->head++];
        self->nodes[entry.node].course.queued--;
        if (2 * self->head >= self->count) {
            memmove(self->queue, self->queue + self->head,
                    (self->count - self->head) * sizeof entry);
            self->count -= self->head;
            self->head = 0;
        }
        if (entry.fate != DROPPED) {
            *row = *(self->given = entry.row);
            return true;
        }
        row_free(entry.row);
    }
    return false;
}

static void add_reversed(struct sequencer *self, struct row *row)
{
    RESERVE(self->reversed, self->reversed_capacity, self->reversed_count + 1);
    self->reversed[self->reversed_count++] = row;
}

/* Reads the rest of the file into memory, and starts again from its end. */
static enum read_status turn_round(struct sequencer *self, struct long_to_wide *rows,
                                   struct error *err)
{
    if (self->in->live)
        return fail(err,
                    "%s: the rows are newest first, and a pipe cannot be read backwards; give "
                    "a file",
                    self->in->name);
    for (; self->head < self->count; self->head++)
        add_reversed(self, self->queue[self->head].row);
    self->head = self->count = 0;
    self->runs_backwards = false;
    for (size_t i = 0; i < self->names.count; i++) {
        struct node *node = &self->nodes[i];
        node->course = (struct course){0};
        node->covered_count = node->covered_earlier;
    }
    struct row row;
    enum read_status status;
    while ((status = long_to_wide_next(rows, true, &row, err)) > READ_END)
        if (status == READ_OK)
            add_reversed(self, row_clone(&row));
    return status;
}

static void close_file(struct sequencer *self)
{
    for (size_t i = 0; i < self->names.count; i++) {
        struct node *node = &self->nodes[i];
        node->course = (struct course){0};
        node->covered_earlier = node->covered_count;
    }
    self->has_rows = self->knows_direction = self->has_ended = false;
}

enum read_status sequencer_next(struct sequencer *self, struct long_to_wide *rows,
                                const struct input *in, bool wait, struct row *row,
                                struct error *err)
{
    self->in = in;
    for (;;) {
        row_free(self->given);
        self->given = NULL;
        if (self->runs_backwards && turn_round(self, rows, err) == READ_FAILED)
            return READ_FAILED;
        if (release_row(self, row))
            return READ_OK;
        if (self->has_ended) {
            close_file(self);
            return READ_END;
        }
        enum read_status status = READ_OK;
        if (self->reversed_count > 0)
            *row = *(self->given = self->reversed[--self->reversed_count]);
        else
            status = long_to_wide_next(rows, wait, row, err);
        self->has_ended = status == READ_END;
        /* A row that waits brings its own header. */
        if (status == READ_OK ? take_row(self, row)
                              : status != READ_END && (status != READ_HEADER || self->count == 0))
            return status;
    }
}
