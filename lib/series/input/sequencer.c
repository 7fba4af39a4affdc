#include "series/input/sequencer.h"

#include "base/note.h"
#include "frame/keys.h"
#include "series/period.h"
#include "series/series_table.h"
#include "signal/metrics.h"
#include "signal/quantities.h"
#include "text/timestamp.h"

/* So many steps tell how a file starts, and that its period is to be trusted. */
enum { OPENING_STEPS = 3, STEADY_STEPS = 16 };
/* A row is no longer doubted once its series has so many rows behind it, or all have the last. */
enum { PATIENCE_OF_PIPE = 3, PATIENCE_OF_FILE = 8, MOST_QUEUED = 16384 };
/* A series is forgotten after so many rounds of the last file, or when there are so many others. */
enum { IDLE_ROUNDS = 1024, MOST_SERIES = 1 << 16 };
enum { MOST_SPANS = 64 };

enum fate { KEPT, DOUBTED, DROPPED };

/* A series' times in one file. Entries are numbered from 1. */
struct course {
    size_t steps;
    double last, period; /* of the rows that are accepted */
    double opening[OPENING_STEPS];
    size_t first, held; /* the entries that are in doubt, or 0 */
    double first_time, held_time;
    uint64_t first_cells; /* their hash */
    bool repeats_earlier; /* so its rows at the times that are covered are left out */
};

struct history {
    const char *node; /* the name to give it, or NULL if it has that */
    size_t file, queued;
    uint64_t round; /* of its latest row, plus 1 */
    struct course course;
    struct span *covered; /* with no jump, by the earlier courses and then by this one */
    size_t covered_count, covered_earlier, hint;
    double earlier_end;
};

struct entry {
    struct row *row;
    struct history *history;
    const char *file;
    enum fate fate;
};

struct sequencer {
    struct reader *reader;
    struct sequencing *shared;
    struct series_table series;
    uint64_t round, schema_id;
    struct key_slots keys;
    struct field *fields;

    struct entry *queue; /* from `head` on */
    size_t head, count, capacity, numbered;
    struct row *given;
    struct row **reversed; /* what is left of a file that is newest first */
    size_t reversed_count, reversed_capacity;
    size_t file, numbered_before_file;
    bool knows_direction, runs_backwards, has_ended;
};

void sequencing_end(struct sequencing *shared)
{
    note_total(shared->strays, "rows were far from those around them");
    if (shared->repeats)
        note("skipped %zu row%s of times that an earlier file has; if the files are of different "
             "nodes, give --node-from",
             shared->repeats, plural(shared->repeats));
    node_names_free(&shared->nodes);
}

struct sequencer *sequencer_new(struct reader *reader, struct sequencing *shared)
{
    struct sequencer *self = NEW(struct sequencer, 1);
    *self = (struct sequencer){.reader = reader, .shared = shared, .file = 1};
    return self;
}

static void history_free(void *state)
{
    struct history *history = state;
    free(history->covered);
    free(history);
}

void sequencer_free(struct sequencer *self)
{
    for (size_t i = self->head; i < self->count; i++)
        row_free(self->queue[i].row);
    while (self->reversed_count > 0)
        row_free(self->reversed[--self->reversed_count]);
    row_free(self->given);
    series_table_free(&self->series, history_free);
    reader_free(self->reader);
    free(self->fields);
    free(self->queue);
    free(self->reversed);
    free(self);
}

struct reader *sequencer_reader(const struct sequencer *self)
{
    return self->reader;
}

static bool is_live(const struct sequencer *self)
{
    return reader_input(self->reader)->live;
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
        note_tally(&self->shared->strays,
                   "%s: skipped a row at %s, which is far from those around it", entry->file,
                   format_time(time, text));
}

static void judge_opening(struct sequencer *self, struct course *course)
{
    const double *steps = course->opening;
    /* One of the steps may lead to a stray row, or from it. */
    self->runs_backwards |= !self->knows_direction && steps[1] < 0 && steps[2] < 0 &&
                            (steps[0] < 0 || steps[0] > -JUMP_PERIODS * steps[1]);
    self->knows_direction = true;
    bool is_stray = fabs(steps[0]) > JUMP_PERIODS * fmax(fabs(steps[1]), fabs(steps[2]));
    if (!self->runs_backwards)
        settle(self, &course->first, is_stray, course->first_time);
}

/* A pipe may jump without end, so only so many spans are kept. */
static void start_cover(struct history *history, double time)
{
    history->covered_count += history->covered_count < history->covered_earlier + MOST_SPANS;
    RESIZE(history->covered, history->covered_count);
    history->covered[history->covered_count - 1] = (struct span){time, time};
}

static void accept_time(struct sequencer *self, struct history *history, double time)
{
    struct course *course = &history->course;
    double step = time - course->last;
    struct span *latest = &history->covered[history->covered_count - 1];
    if (step >= 0 && (course->steps == 0 || step <= JUMP_PERIODS * course->period))
        latest->end = time;
    else if (time < latest->start || time > latest->end)
        start_cover(history, time);
    course->last = time;
    if (step == 0)
        return;
    course->period = fabs(step);
    if (course->steps < OPENING_STEPS)
        course->opening[course->steps] = step;
    if (++course->steps == OPENING_STEPS)
        judge_opening(self, course);
}

/* The row after a stray one goes on two periods from the one before. */
static void judge_held(struct sequencer *self, struct history *history, double next_time)
{
    struct course *course = &history->course;
    if (!course->held)
        return;
    bool is_stray =
        JUMP_PERIODS * fabs(next_time - course->last) < 2 * fabs(course->held_time - course->last);
    settle(self, &course->held, is_stray, course->held_time);
    if (!is_stray)
        accept_time(self, history, course->held_time);
}

/* Returns whether the row is in doubt, as the entry that it is about to become. */
static bool follow(struct sequencer *self, struct history *history, double time)
{
    struct course *course = &history->course;
    if (history->covered_count == history->covered_earlier) {
        start_cover(history, time);
        course->last = time;
        course->first = is_live(self) ? 0 : self->numbered + 1;
        return course->first;
    }
    judge_held(self, history, time);
    double usual = course->steps > 0 ? JUMP_PERIODS * course->period
                   : is_live(self)   ? longest_first_period
                                     : 0;
    if (fabs(time - course->last) > usual) {
        course->held = self->numbered + 1;
        course->held_time = time;
        return true;
    }
    accept_time(self, history, time);
    return false;
}

static bool was_covered(struct history *history, double time)
{
    for (size_t tried = 0; time <= history->earlier_end && tried < history->covered_earlier;
         tried++) {
        struct span span = history->covered[history->hint];
        if (time >= span.start && time <= span.end)
            return true;
        history->hint = (history->hint + 1) % history->covered_earlier;
    }
    return false;
}

static uint64_t hash_cells(const struct row *row)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < row->schema->width; i++)
        hash = (hash ^ row->cells[i].count ^ hash >> 32) * 0x9e3779b97f4a7c15;
    return hash;
}

/* A log may hold itself twice, as after cat. */
static bool starts_again(const struct course *course, const struct row *row, double time)
{
    return time == course->first_time && is_date(time) && hash_cells(row) == course->first_cells;
}

/* Times that come again are the same samples if the node is named. With no name they may be
 * another's, unless they start as the earlier ones did, or go on from near their end. */
static void start_course(struct sequencer *self, struct history *history, const struct row *row,
                         double time)
{
    struct course *course = &history->course;
    bool had_direction = self->knows_direction;
    self->knows_direction = true;
    judge_held(self, history, time);
    self->knows_direction = had_direction;
    settle(self, &course->first, false, NAN);
    for (; history->covered_earlier < history->covered_count; history->covered_earlier++)
        history->earlier_end =
            fmax(history->earlier_end, history->covered[history->covered_earlier].end);
    bool is_named = row_text(row, self->keys.node) != NULL;
    bool repeats = (is_named && !self->shared->keeps_runs) || starts_again(course, row, time) ||
                   time - course->first_time > history->earlier_end - time;
    *course = (struct course){.first_time = time,
                              .first_cells = hash_cells(row),
                              .repeats_earlier = repeats && is_date(time)};
    history->file = self->file;
}

static void forget_idle_series(struct sequencer *self)
{
    struct series *series;
    while ((series = self->series.count > MOST_SERIES ? self->series.oldest
                     : reader_has_more_files(self->reader)
                         ? NULL
                         : series_table_idle(&self->series, self->round, IDLE_ROUNDS)) &&
           ((struct history *)series->state)->queued == 0) {
        history_free(series->state);
        series_table_remove(&self->series, series);
    }
}

static struct history *history_of(struct sequencer *self, const struct row *row, struct error *err)
{
    const char *node = row_text(row, self->keys.node),
               *job = self->shared->keeps_runs ? row_text(row, self->keys.job) : NULL;
    forget_idle_series(self);
    struct series *series = series_table_touch(&self->series, node, job, self->round, err);
    if (series && !series->state) {
        struct history *history = series->state = NEW(struct history, 1);
        const char *settled = node_names_settle(&self->shared->nodes, node);
        *history = (struct history){.node = same_text(settled, node) ? NULL : settled,
                                    .course.first_time = NAN,
                                    .earlier_end = -INFINITY};
    }
    struct history *history = series ? series->state : NULL;
    if (history) {
        self->round += history->round == self->round + 1;
        history->round = self->round + 1;
    }
    return history;
}

static void enqueue(struct sequencer *self, struct history *history, const struct row *row,
                    bool is_doubted)
{
    RESERVE(self->queue, self->capacity, self->count + 1);
    self->queue[self->count++] = (struct entry){
        row_clone(row), history, reader_input(self->reader)->name, is_doubted ? DOUBTED : KEPT};
    self->numbered++;
    bool is_overdue = ++history->queued >= (is_live(self) ? PATIENCE_OF_PIPE : PATIENCE_OF_FILE) ||
                      self->count - self->head >= MOST_QUEUED;
    if (is_overdue && self->queue[self->head].fate == DOUBTED)
        self->queue[self->head].fate = KEPT;
}

/* Returns 1 if the row can leave at once. */
static int take_row(struct sequencer *self, struct row *row, struct error *err)
{
    if (row->schema->id != self->schema_id) {
        self->schema_id = row->schema->id;
        self->keys = key_slots_of(row->schema);
        RESIZE(self->fields, row->schema->field_count);
    }
    struct history *history = history_of(self, row, err);
    if (!history)
        return reader_locate(self->reader, err);
    if (history->node) {
        row->fields =
            memcpy(self->fields, row->fields, row->schema->field_count * sizeof *row->fields);
        self->fields[self->keys.node].text = history->node;
    }
    double time = row_time(row, self->keys.time);
    struct course *course = &history->course;
    if (isfinite(time) && (history->file != self->file ||
                           (course->steps > JUMP_PERIODS && starts_again(course, row, time))))
        start_course(self, history, row, time);
    if (course->repeats_earlier && was_covered(history, time)) {
        self->shared->repeats++;
        return 0;
    }
    bool is_doubted = isfinite(time) && follow(self, history, time);
    if (!is_doubted && self->head == self->count && !self->runs_backwards)
        return 1;
    enqueue(self, history, row, is_doubted);
    return 0;
}

/* Returns whether it has given a row. */
static bool release_row(struct sequencer *self, struct row *row)
{
    while (self->head < self->count &&
           (self->queue[self->head].fate != DOUBTED || self->has_ended)) {
        struct entry entry = self->queue[self->head++];
        entry.history->queued--;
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
static enum read_status turn_round(struct sequencer *self, struct error *err)
{
    if (is_live(self))
        return fail(err,
                    "%s: the rows are newest first, and a pipe cannot be read backwards; give "
                    "a file",
                    reader_input(self->reader)->name);
    size_t own = min_size(self->numbered - self->numbered_before_file, self->count - self->head);
    self->count -= own;
    self->numbered -= own;
    for (struct entry *entry = self->queue + self->count; own > 0; own--, entry++) {
        add_reversed(self, entry->row);
        entry->history->queued--;
        entry->history->covered_count = entry->history->covered_earlier;
        entry->history->course = (struct course){.first_time = NAN};
    }
    self->runs_backwards = false;
    self->file++;
    struct row row;
    enum read_status status;
    while ((status = reader_next_of_file(self->reader, true, &row, err)) > READ_END)
        if (status == READ_OK)
            add_reversed(self, row_clone(&row));
    return status;
}

/* Returns whether the row says that its node has booted since that time. */
static bool shows_boot(const struct row *row, double since, double time)
{
    struct column_meaning found;
    for (size_t i = 0; i < row->schema->count; i++) {
        const struct column *column = &row->schema->columns[i];
        metric_look_up(row->schema, column->name, &found);
        const char *name = found.count ? quantities[found.meanings->quantity].name : "";
        double value = found.count ? row_number(row, column) * found.meanings->scale : NAN;
        if ((same_text(name, "raw.restart_mark") && value > 0) ||
            (same_text(name, "raw.uptime") && value < time - since) ||
            (same_text(name, "raw.boot_time") && value > since))
            return true;
    }
    return false;
}

/* No row follows to tell a stray one from the first after a gap. One alone at the end of a steady
 * log is taken for stray, unless a boot explains it. */
static void judge_last_rows(struct sequencer *self)
{
    for (size_t i = self->head; i < self->count; i++) {
        struct course *course = &self->queue[i].history->course;
        if (course->held == self->numbered - (self->count - 1 - i) &&
            course->steps >= STEADY_STEPS && is_date(course->last) &&
            fabs(course->held_time - course->last) > longest_first_period)
            settle(self, &course->held,
                   !shows_boot(self->queue[i].row, course->last, course->held_time),
                   course->held_time);
    }
}

static enum read_status open_next_file(struct sequencer *self, struct error *err)
{
    enum read_status status = reader_open_next(self->reader, err);
    self->file++;
    self->numbered_before_file = self->numbered;
    self->knows_direction = false;
    if ((self->has_ended = status == READ_END))
        judge_last_rows(self);
    return status;
}

enum read_status sequencer_next(struct sequencer *self, bool wait, struct row *row,
                                struct error *err)
{
    for (;;) {
        row_free(self->given);
        self->given = NULL;
        if (self->runs_backwards && turn_round(self, err) == READ_FAILED)
            return READ_FAILED;
        if (release_row(self, row))
            return READ_OK;
        if (self->has_ended)
            return READ_END;
        enum read_status status = READ_OK;
        if (self->reversed_count > 0)
            *row = *(self->given = self->reversed[--self->reversed_count]);
        else
            status = reader_next_of_file(self->reader, wait, row, err);
        int leaves = status == READ_OK    ? take_row(self, row, err)
                     : status == READ_END ? -(open_next_file(self, err) == READ_FAILED)
                                          : status != READ_HEADER || self->count == 0;
        if (leaves != 0)
            return leaves < 0 ? READ_FAILED : status;
    }
}
