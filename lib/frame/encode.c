#include "frame/encode.h"

#include <msgpack.h>

#include "base/limits.h"
#include "frame/kernel/compact_cells.h"
#include "io/checksum.h"

enum { SMALL_ROW_BYTES = 4096 };

static int append(void *to, const char *bytes, size_t length)
{
    buf_add(to, bytes, length);
    return 0;
}

static msgpack_packer packer_into(struct buf *to)
{
    msgpack_packer packer;
    msgpack_packer_init(&packer, to, append);
    return packer;
}

static void pack_text(msgpack_packer *packer, const char *text)
{
    size_t length = strlen(text);
    msgpack_pack_str(packer, length);
    msgpack_pack_str_body(packer, text, length);
}

static void pack_recipe(msgpack_packer *packer, const struct recipe *recipe)
{
    msgpack_pack_map(packer, recipe->count);
    for (size_t i = 0; i < recipe->count; i++) {
        const struct setting *setting = &recipe->settings[i];
        pack_text(packer, setting->name);
        if (setting->text)
            pack_text(packer, setting->text);
        else if (fabs(setting->number) < 0x1p53 && setting->number == floor(setting->number))
            msgpack_pack_int64(packer, (int64_t)setting->number);
        else
            msgpack_pack_double(packer, setting->number);
    }
}

/* Checks the size of the frame that was packed from `start` on, to which `extra` bytes will be
 * added, and adds the packed bytes to the checksum. */
static int finish_frame(struct output *out, struct stream_totals *totals, size_t start,
                        size_t extra, struct error *err)
{
    size_t length = out->pending.length - start;
    if (length + extra > MAX_FRAME_BYTES) {
        out->pending.length = start;
        return fail(err, "a frame would pass the limit of 256 MiB; use fewer columns or samples");
    }
    totals->crc = checksum_add(totals->crc, out->pending.data + start, length);
    return 0;
}

bool can_be_compact(const struct schema *schema)
{
    for (size_t i = 0; i < schema->count; i++)
        if (schema->columns[i].type == TYPE_COUNTER)
            return false;
    return schema->kind != KIND_MODEL;
}

int encode_header(struct output *out, struct stream_totals *totals, const struct schema *schema,
                  bool is_compact, struct error *err)
{
    size_t start = out->pending.length;
    msgpack_packer packer = packer_into(&out->pending);
    msgpack_pack_map(&packer, 4 + (schema->part != NULL) + is_compact + totals->is_appended);
    pack_text(&packer, "vitals");
    msgpack_pack_int(&packer, is_compact ? COMPACT_VERSION : PLAIN_VERSION);
    if (is_compact) {
        pack_text(&packer, "cells");
        pack_text(&packer, COMPACT_CELLS);
    }
    if (totals->is_appended) {
        pack_text(&packer, "appended");
        msgpack_pack_true(&packer);
    }
    pack_text(&packer, "kind");
    pack_text(&packer, kind_names[schema->kind]);
    if (schema->part) {
        pack_text(&packer, "part");
        pack_text(&packer, schema->part);
    }
    pack_text(&packer, "recipe");
    pack_recipe(&packer, &schema->recipe);
    pack_text(&packer, "columns");
    msgpack_pack_array(&packer, schema->count);
    for (size_t i = 0; i < schema->count; i++) {
        msgpack_pack_array(&packer, 3);
        pack_text(&packer, schema->columns[i].name);
        pack_text(&packer, type_names[schema->columns[i].type]);
        pack_text(&packer, role_names[schema->columns[i].role]);
    }
    return finish_frame(out, totals, start, 0, err) < 0 ? -1 : output_write_if_full(out, err);
}

int encode_row(struct output *out, struct stream_totals *totals, const struct row *row,
               bool is_compact, struct error *err)
{
    const struct schema *schema = row->schema;
    size_t start = out->pending.length, count = schema->width * schema->depth;
    size_t bytes = count * (is_compact ? sizeof(struct compact_cell) : sizeof *row->cells);
    msgpack_packer packer = packer_into(&out->pending);
    msgpack_pack_array(&packer, schema->field_count + 1);
    for (size_t i = 0; i < schema->field_count; i++) {
        if (row->fields[i].text)
            pack_text(&packer, row->fields[i].text);
        else if (isnan(row->fields[i].number))
            msgpack_pack_nil(&packer);
        else
            msgpack_pack_double(&packer, row->fields[i].number);
    }
    msgpack_pack_bin(&packer, bytes);
    /* A small or compact row is checksummed and buffered in one piece. */
    bool is_buffered = is_compact || bytes < SMALL_ROW_BYTES;
    if (is_buffered && bytes > 0) {
        void *to = buf_room(&out->pending, bytes);
        if (is_compact) {
            BEST_BUILD(compact_cells)(row->cells, count, to);
        } else {
            memcpy(to, row->cells, bytes);
        }
        out->pending.length += bytes;
    }
    if (finish_frame(out, totals, start, is_buffered ? 0 : bytes, err) < 0)
        return -1;
    totals->rows++;
    if (is_buffered)
        return output_write_if_full(out, err);
    totals->crc = checksum_add(totals->crc, row->cells, bytes);
    return output_write(out, row->cells, bytes, err);
}

void encode_end(struct buf *to, const struct stream_totals *totals)
{
    msgpack_packer packer = packer_into(to);
    msgpack_pack_map(&packer, 2);
    pack_text(&packer, "end");
    msgpack_pack_uint64(&packer, totals->rows);
    pack_text(&packer, "crc32");
    msgpack_pack_uint32(&packer, totals->crc);
}

void encode_error(struct buf *to, const char *message, const char *route)
{
    msgpack_packer packer = packer_into(to);
    msgpack_pack_map(&packer, route ? 2 : 1);
    pack_text(&packer, "error");
    pack_text(&packer, message);
    if (route) {
        pack_text(&packer, "shown");
        pack_text(&packer, route);
    }
}
