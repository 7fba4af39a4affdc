#include "detect/events/event_sorter.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "base/cstring.h"
#include "io/atomic_file.h"

enum { RUN_BYTES = 2 << 20, READ_BYTES = 4 << 10 };

static const char description[] = "the temporary file in TMPDIR";

struct record {
    size_t bytes; /* with the texts, and padding that aligns the next record */
    double time;  /* infinite if it is not known */
    size_t rank;
    uint64_t serial;
    char texts[]; /* each ends with a NUL, and a missing one is empty */
};

/* A part of the temporary file whose records are in order. */
struct sorted_run {
    off_t next, end;
    struct buf block;
    size_t taken;
};

static int compare(const struct record *a, const struct record *b)
{
    return a->time != b->time   ? (a->time < b->time ? -1 : 1)
           : a->rank != b->rank ? (a->rank < b->rank ? -1 : 1)
                                : ORDER(a->serial, b->serial);
}

static int compare_pointed(const void *a, const void *b)
{
    return compare(*(const struct record *const *)a, *(const struct record *const *)b);
}

static const struct record *record_at(const struct buf *records, size_t offset)
{
    return (const struct record *)(const void *)(records->data + offset);
}

/* Returns the records that are in memory, in order. The caller frees the array. */
static const struct record **sorted_records(const struct event_sorter *sorter)
{
    const struct record **records = NEW(const struct record *, sorter->record_count);
    for (size_t i = 0, offset = 0; i < sorter->record_count; offset += records[i++]->bytes)
        records[i] = record_at(&sorter->records, offset);
    qsort(records, sorter->record_count, sizeof(const struct record *), compare_pointed);
    return records;
}

static int write_run(struct event_sorter *sorter, struct error *err)
{
    if (sorter->run_count == 0) {
        int fd = open_scratch_file(err);
        if (fd < 0)
            return -1;
        output_init(&sorter->file, fd, description, false);
    }
    off_t start = sorter->run_count ? sorter->runs[sorter->run_count - 1].end : 0;
    RESIZE(sorter->runs, sorter->run_count + 1);
    sorter->runs[sorter->run_count++] =
        (struct sorted_run){.next = start, .end = start + (off_t)sorter->records.length};
    const struct record **records = sorted_records(sorter);
    int status = 0;
    for (size_t i = 0; i < sorter->record_count && status == 0; i++)
        status = output_write(&sorter->file, records[i], records[i]->bytes, err);
    free(records);
    sorter->records.length = sorter->record_count = 0;
    return status < 0 ? -1 : output_flush(&sorter->file, err);
}

int event_sorter_add(struct event_sorter *sorter, const struct event *event, size_t rank,
                     struct error *err)
{
    struct buf *records = &sorter->records;
    size_t start = records->length;
    struct record head = {0, isnan(event->time) ? INFINITY : event->time, rank, sorter->serial++};
    buf_add(records, &head, sizeof head);
    for (size_t i = 0; i < EVENT_TEXTS; i++) {
        const char *text = text_or(event->texts[i], "");
        buf_add(records, text, strlen(text) + 1);
    }
    while (records->length % _Alignof(struct record))
        buf_add_char(records, '\0');
    head.bytes = records->length - start;
    memcpy(records->data + start, &head, sizeof head);
    sorter->record_count++;
    return records->length < RUN_BYTES ? 0 : write_run(sorter, err);
}

static int emit(const struct record *record, struct event_sink sink, struct error *err)
{
    struct event event = {.time = isinf(record->time) ? NAN : record->time};
    const char *text = record->texts;
    for (size_t i = 0; i < EVENT_TEXTS; i++, text += strlen(text) + 1)
        event.texts[i] = *text ? text : NULL;
    return event_emit(sink, &event, err);
}

static const struct record *first_of(const struct sorted_run *run)
{
    return record_at(&run->block, run->taken);
}

/* Reads on until the run's first record is whole. Returns 0 if the run has no more. */
static int load(struct sorted_run *run, int fd, struct error *err)
{
    for (;;) {
        size_t held = run->block.length - run->taken;
        if (held >= sizeof(struct record) && held >= first_of(run)->bytes)
            return 1;
        if (run->next == run->end)
            return 0;
        buf_drop_front(&run->block, run->taken);
        run->taken = 0;
        size_t wanted = min_size(READ_BYTES, (size_t)(run->end - run->next));
        errno = EIO;
        ssize_t got = pread(fd, buf_room(&run->block, wanted), wanted, run->next);
        if (got <= 0)
            return fail(err, "%s: cannot read: %s", description, strerror(errno));
        run->block.length += (size_t)got;
        run->next += got;
    }
}

/* The runs form a binary heap, with the earliest first record at its root. */
static void sift_down(struct sorted_run *runs, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child +=
            child + 1 < count && compare(first_of(&runs[child + 1]), first_of(&runs[child])) < 0;
        if (compare(first_of(&runs[at]), first_of(&runs[child])) < 0)
            return;
        struct sorted_run parent = runs[at];
        runs[at] = runs[child];
        runs[child] = parent;
    }
}

static int merge_runs(struct event_sorter *sorter, struct event_sink sink, struct error *err)
{
    if (sorter->record_count && write_run(sorter, err) < 0)
        return -1;
    struct sorted_run *runs = sorter->runs;
    size_t count = sorter->run_count;
    for (size_t i = count; i-- > 0;) {
        if (load(&runs[i], sorter->file.fd, err) < 0)
            return -1;
        sift_down(runs, count, i);
    }
    while (count > 0) {
        if (emit(first_of(runs), sink, err) < 0)
            return -1;
        runs->taken += first_of(runs)->bytes;
        int loaded = load(runs, sorter->file.fd, err);
        if (loaded < 0)
            return -1;
        if (!loaded) {
            struct sorted_run ended = runs[0];
            runs[0] = runs[--count];
            runs[count] = ended;
        }
        sift_down(runs, count, 0);
    }
    return 0;
}

int event_sorter_drain(struct event_sorter *sorter, struct event_sink sink, struct error *err)
{
    int status = 0;
    if (sorter->run_count) {
        status = merge_runs(sorter, sink, err);
    } else if (sorter->record_count) {
        const struct record **records = sorted_records(sorter);
        for (size_t i = 0; i < sorter->record_count && status == 0; i++)
            status = emit(records[i], sink, err);
        free(records);
    }
    event_sorter_free(sorter);
    return status;
}

void event_sorter_free(struct event_sorter *sorter)
{
    if (sorter->run_count) {
        close(sorter->file.fd);
        output_free(&sorter->file);
    }
    for (size_t i = 0; i < sorter->run_count; i++)
        buf_free(&sorter->runs[i].block);
    free(sorter->runs);
    buf_free(&sorter->records);
    *sorter = (struct event_sorter){0};
}
