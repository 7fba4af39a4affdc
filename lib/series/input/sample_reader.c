#include "series/input/sample_reader.h"

#include "frame/keys.h"
#include "series/input/union_rows.h"

struct part {
    struct sequencer *sequencer;
    struct row head; /* its next row; the schema is NULL once it has ended */
    double time;
    size_t time_slot;
    struct union_member member;
};

struct sample_reader {
    struct sequencing *shared;
    struct part *parts;
    size_t count, latest;
    size_t *winners; /* a tournament: the part with the earliest row below each place */
    struct row_union all;
    struct schema *announced;
    struct row waiting; /* a row that was held back so that its header could go first */
};

struct sample_reader *sample_reader_new(struct sequencing *shared)
{
    struct sample_reader *self = NEW(struct sample_reader, 1);
    self->shared = shared;
    return self;
}

void sample_reader_add(struct sample_reader *self, struct reader *reader)
{
    RESIZE(self->parts, self->count + 1);
    self->parts[self->count++] = (struct part){.sequencer = sequencer_new(reader, self->shared)};
}

void sample_reader_free(struct sample_reader *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->count; i++) {
        sequencer_free(self->parts[i].sequencer);
        union_member_free(&self->parts[i].member);
    }
    row_union_free(&self->all);
    schema_release(self->announced);
    free(self->parts);
    free(self->winners);
    free(self);
}

struct reader *sample_reader_latest(const struct sample_reader *self)
{
    return sequencer_reader(self->parts[self->latest].sequencer);
}

static int advance(struct sample_reader *self, struct part *part, struct error *err)
{
    enum read_status status;
    while ((status = sequencer_next(part->sequencer, true, &part->head, err)) == READ_HEADER)
        continue;
    if (status != READ_OK) {
        part->head.schema = NULL;
        part->time = INFINITY;
        return status == READ_END ? 0 : -1;
    }
    if (part->head.schema != part->member.schema) {
        part->time_slot = key_slots_of(part->head.schema).time;
        if (row_union_bind(&self->all, &part->member, part->head.schema, err) < 0)
            return reader_locate(sequencer_reader(part->sequencer), err);
    }
    double time = row_time(&part->head, part->time_slot);
    part->time = isfinite(time) ? time : -INFINITY;
    return 0;
}

static void play(struct sample_reader *self, size_t place)
{
    size_t a = self->winners[2 * place], b = self->winners[2 * place + 1];
    double lead = self->parts[a].time - self->parts[b].time;
    self->winners[place] = lead < 0 || (!(lead > 0) && a < b) ? a : b;
}

static int start_merging(struct sample_reader *self, struct error *err)
{
    self->winners = NEW(size_t, 2 * self->count);
    for (size_t i = 0; i < self->count; i++) {
        self->winners[self->count + i] = i;
        if (advance(self, &self->parts[i], err) < 0)
            return -1;
    }
    for (size_t place = self->count - 1; place > 0; place--)
        play(self, place);
    return 0;
}

static enum read_status next_merged(struct sample_reader *self, struct row *row, struct error *err)
{
    if ((self->winners ? advance(self, &self->parts[self->latest], err)
                       : start_merging(self, err)) < 0)
        return READ_FAILED;
    for (size_t place = (self->count + self->latest) / 2; place > 0; place /= 2)
        play(self, place);
    const struct part *part = &self->parts[self->latest = self->winners[1]];
    if (!part->head.schema)
        return READ_END;
    *row = row_union_widen(&self->all, &part->member, &part->head);
    return READ_OK;
}

enum read_status sample_reader_next(struct sample_reader *self, bool wait, struct row *row,
                                    struct error *err)
{
    if (self->waiting.schema) {
        *row = self->waiting;
        self->waiting.schema = NULL;
        return READ_OK;
    }
    enum read_status status = self->count == 1
                                  ? sequencer_next(self->parts->sequencer, wait, row, err)
                                  : next_merged(self, row, err);
    if ((status != READ_OK && status != READ_HEADER) || row->schema == self->announced)
        return status;
    schema_assign(&self->announced, row->schema);
    if (status == READ_OK)
        self->waiting = *row;
    return READ_HEADER;
}

int sample_reader_pump(struct sample_reader *self, struct sink *sink, struct writer *out,
                       struct error *err)
{
    struct row row;
    for (size_t rows = 1;; rows++) {
        enum read_status status = sample_reader_next(self, false, &row, err);
        if (status == READ_WOULD_BLOCK)
            status = sink_flush(sink, err) < 0 || writer_flush(out, err) < 0
                         ? READ_FAILED
                         : sample_reader_next(self, true, &row, err);
        if (status <= READ_END)
            return status == READ_END ? 0 : -1;
        struct reader *reader = sample_reader_latest(self);
        if ((status == READ_OK ? sink_row(sink, &row, err) : sink_header(sink, row.schema, err)) <
            0)
            return reader_locate(reader, err);
        if (rows % 256 == 0)
            reader_show_progress(reader);
    }
}
