#include "frame/decode.h"

#include <zlib.h>

#include "base/note.h"
#include "base/stop.h"
#include "frame/encode.h"
#include "frame/frame_length.h"
#include "frame/header_decode.h"
#include "frame/kernel/compact_cells.h"
#include "io/checksum.h"
#include "io/error_route.h"

struct decoder {
    struct input *in;
    struct frame_measure measure;
    msgpack_zone *zone;
    struct schema *schema; /* NULL between streams */
    struct stream_totals totals;
    uint64_t rows;
    struct field *fields;
    bool *field_is_text;
    struct buf texts;
    bool is_compact;
    double *expanded;
    size_t expanded_capacity;
};

/* No text starts with the byte of a small msgpack map or array, or with that of a large one
 * followed by a control character. */
bool starts_as_frames(const struct input *in)
{
    const unsigned char *bytes = (const unsigned char *)input_bytes(in);
    return (bytes[0] >= 0x80 && bytes[0] <= 0x9f) ||
           (bytes[0] >= 0xdc && bytes[0] <= 0xdf && input_available(in) > 1 && bytes[1] < 0x20);
}

struct decoder *decoder_new(struct input *in)
{
    struct decoder *decoder = NEW(struct decoder, 1);
    decoder->in = in;
    if (!(decoder->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE)))
        mem_exhausted();
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    msgpack_zone_free(decoder->zone);
    schema_release(decoder->schema);
    free(decoder->fields);
    free(decoder->field_is_text);
    free(decoder->expanded);
    buf_free(&decoder->texts);
    free(decoder);
}

uint64_t decoder_rows(const struct decoder *decoder)
{
    return decoder->rows;
}

static int corrupt(const char *what, struct error *err)
{
    return fail(err, "the stream is corrupt: %s; make it again", what);
}

static int locate_error(const struct decoder *decoder, struct error *err)
{
    if (decoder->rows == 0)
        return fail_at(err, "%s", decoder->in->name);
    return fail_at(err, "%s: after row %llu", decoder->in->name, (unsigned long long)decoder->rows);
}

/* On READ_OK a whole frame, of measure.length bytes, is at the front of the input. */
static enum read_status await_frame(struct decoder *decoder, bool wait, struct error *err)
{
    struct input *in = decoder->in;
    for (;;) {
        if (!decoder->schema && decoder->measure.length == 0)
            input_expect_new_coding(in);
        int whole = frame_measure(&decoder->measure, (const unsigned char *)input_bytes(in),
                                  input_available(in), err);
        if (whole > 0)
            return READ_OK;
        if (whole < 0) {
            struct error why = *err;
            corrupt(why.message, err);
            return locate_error(decoder, err);
        }
        enum read_status status = input_fill(in, wait, err);
        if (status == READ_END && !in->stopped && (decoder->schema || input_available(in))) {
            error_set(err, ERROR_DATA,
                      "the stream is cut short, with no end marker; make it again, or keep its "
                      "whole rows with tscat --salvage");
            return locate_error(decoder, err);
        }
        if (status != READ_OK)
            return status;
    }
}

static enum read_status take_header(struct decoder *decoder, const msgpack_object *frame,
                                    struct error *err)
{
    struct schema *schema = header_decode(frame, &decoder->is_compact, err);
    if (!schema)
        return READ_FAILED;
    schema_release(decoder->schema);
    decoder->schema = schema;
    decoder->totals.is_appended = map_lookup(frame, "appended") != NULL;
    RESIZE(decoder->fields, schema->field_count);
    RESIZE(decoder->field_is_text, schema->field_count);
    for (size_t i = 0; i < schema->count; i++)
        if (column_is_field(&schema->columns[i]))
            decoder->field_is_text[schema->columns[i].slot] = schema->columns[i].type == TYPE_TEXT;
    return READ_HEADER;
}

static enum read_status take_row(struct decoder *decoder, const msgpack_object *frame,
                                 struct row *row, struct error *err)
{
    const struct schema *schema = decoder->schema;
    const msgpack_object *items = frame->via.array.ptr;
    size_t count = schema->field_count,
           cell_bytes = schema->width * schema->depth *
                        (decoder->is_compact ? sizeof(struct compact_cell) : sizeof(union cell));
    if (frame->via.array.size != count + 1 || items[count].type != MSGPACK_OBJECT_BIN ||
        items[count].via.bin.size != cell_bytes)
        return corrupt("a row does not fit its header", err);

    /* Each text had a length byte in the frame, which leaves room for its NUL. */
    char *texts = buf_room(&decoder->texts, decoder->measure.length - cell_bytes);
    for (size_t i = 0; i < count; i++) {
        struct field field = MISSING_FIELD;
        if (decoder->field_is_text[i] && object_is_text(&items[i])) {
            if (items[i].via.str.size > 0) {
                field.text = texts;
                texts = mempcpy(texts, items[i].via.str.ptr, items[i].via.str.size);
                *texts++ = '\0';
            }
        } else if (items[i].type != MSGPACK_OBJECT_NIL) {
            field.number = object_number(&items[i]);
            if (decoder->field_is_text[i] || !isfinite(field.number))
                return corrupt("a key does not have its column's type", err);
        }
        decoder->fields[i] = field;
    }
    row->fields = decoder->fields;
    row->cells = (const union cell *)items[count].via.bin.ptr;
    decoder->totals.rows++;
    decoder->rows++;
    return READ_OK;
}

static enum read_status take_row_as_doubles(struct decoder *decoder, const msgpack_object *frame,
                                            struct row *row, struct error *err)
{
    enum read_status status = take_row(decoder, frame, row, err);
    if (status == READ_OK && decoder->is_compact) {
        size_t count = decoder->schema->width * decoder->schema->depth;
        RESERVE(decoder->expanded, decoder->expanded_capacity, count + 1);
        BEST_BUILD(expand_cells)((const void *)row->cells, count, decoder->expanded);
        row->cells = as_cells(decoder->expanded);
    }
    return status;
}

/* Checks the end marker. It compares bytes and not values, so that a change to any bit of the
 * marker is found. */
static enum read_status take_end(struct decoder *decoder, const char *bytes, struct error *err)
{
    struct buf *expected = &decoder->texts;
    encode_end(expected, &decoder->totals);
    bool agrees = expected->length == decoder->measure.length &&
                  memcmp(expected->data, bytes, expected->length) == 0;
    expected->length = 0;
    if (!agrees)
        return corrupt("its row count or checksum is wrong", err);
    schema_release(decoder->schema);
    decoder->schema = NULL;
    decoder->totals = (struct stream_totals){0};
    return READ_END;
}

static bool is_shown_here(const struct decoder *decoder, const msgpack_object *shown)
{
    char room[ERROR_ROUTE_BYTES];
    const char *route = error_route(decoder->in->fd, room);
    return route && object_equals_text(shown, route);
}

/* READ_END here is the end of one stream, which another may follow. */
static enum read_status take_frame(struct decoder *decoder, const char *bytes, struct row *row,
                                   struct error *err)
{
    msgpack_object frame;
    msgpack_zone_clear(decoder->zone);
    msgpack_unpack_return unpacked =
        msgpack_unpack(bytes, decoder->measure.length, NULL, decoder->zone, &frame);
    if (unpacked == MSGPACK_UNPACK_NOMEM_ERROR)
        mem_exhausted();
    if (unpacked != MSGPACK_UNPACK_SUCCESS)
        return corrupt("a frame is not msgpack", err);

    if (frame.type == MSGPACK_OBJECT_ARRAY && decoder->schema)
        return take_row_as_doubles(decoder, &frame, row, err);
    if (frame.type == MSGPACK_OBJECT_MAP) {
        const msgpack_object *message = map_lookup(&frame, "error");
        if (object_is_text(message)) {
            error_set(err, ERROR_UPSTREAM, "%.*s", (int)message->via.str.size,
                      message->via.str.ptr);
            err->is_shown = is_shown_here(decoder, map_lookup(&frame, "shown"));
            return READ_FAILED;
        }
        if (map_lookup(&frame, "vitals"))
            return take_header(decoder, &frame, err);
        if (map_lookup(&frame, "end") && decoder->schema)
            return take_end(decoder, bytes, err);
    }
    return corrupt(decoder->schema ? "a frame is of no known kind" : "a header was due", err);
}

/* A stage that is stopped before any input writes a header of no columns and its end marker at
 * once. That is no stream at all to the next stage, which would only miss its columns there. */
static bool is_void_header(const struct decoder *decoder)
{
    static const char end_marker[] = "\x82\xa3"
                                     "end";
    const struct schema *schema = decoder->schema;
    return schema->count == 0 && schema->kind == KIND_TABLE && schema->recipe.count == 0 &&
           input_available(decoder->in) >= strlen(end_marker) &&
           memcmp(input_bytes(decoder->in), end_marker, strlen(end_marker)) == 0;
}

static enum read_status next_frame(struct decoder *decoder, bool wait, struct row *row,
                                   struct error *err)
{
    for (;;) {
        enum read_status status = await_frame(decoder, wait, err);
        if (status != READ_OK)
            return status;
        const char *bytes = input_bytes(decoder->in);
        size_t length = decoder->measure.length;
        bool is_first = !decoder->schema;
        status = take_frame(decoder, bytes, row, err);
        if (status == READ_FAILED)
            return locate_error(decoder, err);
        decoder->in->taken += length;
        decoder->measure = (struct frame_measure){0};
        if (status == READ_END)
            continue;
        decoder->totals.crc = checksum_add(decoder->totals.crc, bytes, length);
        row->schema = decoder->schema;
        if (!is_first || !is_void_header(decoder))
            return status;
    }
}

/* A kill leaves an appended stream cut short, and a crash may leave anything after its last row. */
enum read_status decoder_next(struct decoder *decoder, bool wait, struct row *row,
                              struct error *err)
{
    enum read_status status = next_frame(decoder, wait, row, err);
    if (status != READ_FAILED || !decoder->totals.is_appended || stop_requested())
        return status;
    if (!decoder->in->ended)
        note("%s: is damaged after row %llu, so the rest is left out", decoder->in->name,
             (unsigned long long)decoder->rows);
    return READ_END;
}

bool decoder_open_view(struct decoder *decoder, struct input_view *view)
{
    return input_open_view(decoder->in, view);
}

void decoder_close_view(struct decoder *decoder, struct input_view *view)
{
    input_close_view(decoder->in, view);
}

bool decoder_is_compact(const struct decoder *decoder)
{
    return decoder->is_compact;
}

bool decoder_next_in_view(struct decoder *decoder, struct input_view *view, struct row *row)
{
    const char *bytes = view->file + view->taken;
    struct error ignored;
    msgpack_object frame;
    msgpack_zone_clear(decoder->zone);
    bool is_valid = decoder->schema &&
                    frame_measure(&decoder->measure, (const unsigned char *)bytes,
                                  view->size - view->taken, &ignored) > 0 &&
                    msgpack_unpack(bytes, decoder->measure.length, NULL, decoder->zone, &frame) ==
                        MSGPACK_UNPACK_SUCCESS &&
                    frame.type == MSGPACK_OBJECT_ARRAY &&
                    take_row(decoder, &frame, row, &ignored) == READ_OK;
    view->taken += is_valid ? decoder->measure.length : 0;
    /* Rows have similar lengths, so this prefetches the start of the row after the next two. */
    const char *ahead =
        view->file + min_size(view->taken + 2 * decoder->measure.length, view->size);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + 64);
    decoder->measure = (struct frame_measure){0};
    row->schema = decoder->schema;
    return is_valid;
}

void decoder_add_checksum(struct decoder *decoder, uint32_t crc, size_t length)
{
    decoder->totals.crc = (uint32_t)crc32_combine(decoder->totals.crc, crc, (z_off_t)length);
}
