/* What must hold for every input, tried on seeded random ones. */
#include "support.h"

#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "format/csv/split.h"
#include "learner/learners.h"
#include "learner/trueexplain/model_file.h"
#include "model/model_file.h"
#include "stream/writer.h"
#include "text/escape.h"
#include "text/number.h"
#include "text/timestamp.h"

static const struct read_options usual, widening = {.wide = true};

#define PICK(rng, items) (items)[rng_below(rng, COUNT_OF(items))]

static void assert_same(const struct buf *a, const struct buf *b)
{
    assert_int_equal(a->length, b->length);
    assert_memory_equal(a->data, b->data, a->length);
}

static struct buf content_of(const char *path)
{
    struct input in;
    struct error err;
    assert_int_equal(input_open(&in, path, &err), 0);
    while (input_fill(&in, true, &err) == READ_OK)
        continue;
    struct buf content = in.data;
    in.data = (struct buf){0};
    input_close(&in);
    return content;
}

static struct buf frames_of(const struct buf *input, const struct read_options *options)
{
    struct buf frames = {0};
    struct error err;
    if (convert_to_frames(input->data, input->length, options, &frames, &err) < 0)
        fail_msg("%s\n%.*s", err.message, (int)input->length, input->data);
    return frames;
}

enum packing { PLAIN, ZSTD, GZIP, UTF16, PACKINGS };

static struct buf packed(const struct buf *input, enum packing packing)
{
    struct buf out = {0};
    size_t room = 2 * input->length + 256;
    char *to = buf_room(&out, room);
    z_stream gzip = {.next_in = (Bytef *)input->data,
                     .avail_in = (uInt)input->length,
                     .next_out = (Bytef *)to,
                     .avail_out = (uInt)room};
    if (packing == ZSTD) {
        out.length = ZSTD_compress(to, room, input->data, input->length, 1);
    } else if (packing == GZIP) {
        assert_int_equal(deflateInit2(&gzip, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY),
                         Z_OK);
        assert_int_equal(deflate(&gzip, Z_FINISH), Z_STREAM_END);
        out.length = gzip.total_out;
        deflateEnd(&gzip);
    } else { /* only ASCII is given to UTF16 */
        buf_add_text(&out, packing == UTF16 ? "\xff\xfe" : "");
        for (size_t i = 0; i < input->length; i++)
            buf_add(&out, (char[]){input->data[i], 0}, packing == UTF16 ? 2 : 1);
    }
    return out;
}

struct piece_sender {
    int fd;
    const struct buf *bytes;
    struct rng rng;
};

static void *send_in_pieces(void *context)
{
    struct piece_sender *piece_sender = context;
    uint32_t longest = 1U << rng_below(&piece_sender->rng, 8);
    for (size_t at = 0, length; at < piece_sender->bytes->length; at += length) {
        length =
            min_size(1 + rng_below(&piece_sender->rng, longest), piece_sender->bytes->length - at);
        if (send(piece_sender->fd, piece_sender->bytes->data + at, length, MSG_NOSIGNAL) < 0)
            break;
    }
    close(piece_sender->fd);
    return NULL;
}

/* Each read of such a socket gives just one piece, however the threads are timed. */
static void assert_same_in_pieces(const struct buf *input, const struct buf *expected,
                                  struct rng *rng)
{
    int ends[2];
    pthread_t sender;
    struct buf frames = {0};
    struct error err;
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    struct piece_sender piece_sender = {ends[1], input, {rng_next(rng)}};
    assert_int_equal(pthread_create(&sender, NULL, send_in_pieces, &piece_sender), 0);
    int status = convert_descriptor(ends[0], &usual, &frames, &err);
    close(ends[0]);
    pthread_join(sender, NULL);
    if (status < 0)
        fail_msg("%s\n%.*s", err.message, (int)input->length, input->data);
    assert_same(&frames, expected);
    buf_free(&frames);
}

static void assert_any_arrival_reads_alike(const struct buf *text, const struct buf *expected,
                                           struct rng *rng)
{
    for (enum packing packing = PLAIN; packing < PACKINGS; packing++) {
        struct buf of_text = packed(text, packing), of_frames = packed(expected, packing % UTF16);
        assert_same_in_pieces(&of_text, expected, rng);
        assert_same_in_pieces(&of_frames, expected, rng);
        buf_free(&of_text);
        buf_free(&of_frames);
    }
}

struct style {
    const char *above, *separator, *line_end, *quote, *missing, *header[4], *time_format;
    char decimal, group;
};

static void add_number(struct buf *to, unsigned hundredths, const struct style *style)
{
    char text[32];
    if (style->group && hundredths >= 100000)
        snprintf(text, sizeof text, "%u%c%03u%c%02u", hundredths / 100000, style->group,
                 hundredths / 100 % 1000, style->decimal, hundredths % 100);
    else
        snprintf(text, sizeof text, "%u%c%02u", hundredths / 100, style->decimal, hundredths % 100);
    buf_add_text(to, hundredths % 7 ? text : style->missing);
}

/* The seed gives the content, and the style its form. */
static struct buf table_in(const struct style *style, struct rng rng)
{
    struct buf text = {0};
    buf_add_text(&text, style->above);
    for (int line = 0; line < 8; line++) {
        for (size_t column = 0; column < COUNT_OF(style->header); column++) {
            time_t time = 1773525600 + rng_below(&rng, 10 * 86400); /* past the 12th of a month */
            buf_add_text(&text, column ? style->separator : "");
            buf_add_text(&text, style->quote);
            if (line == 0)
                buf_add_text(&text, style->header[column]);
            else if (column == 0)
                text.length += strftime(buf_room(&text, 64), 64, style->time_format, gmtime(&time));
            else if (column == 1)
                buf_add_text(&text, time % 2 ? "n1" : "node two");
            else
                add_number(&text, rng_below(&rng, 1U << rng_below(&rng, 26)), style);
            buf_add_text(&text, style->quote);
        }
        buf_add_text(&text, style->line_end);
    }
    return text;
}

static struct style random_style(struct rng *rng)
{
    static const char *const titles[] = {"",
                                         "\n",
                                         "sep=;\n",
                                         "Report\nMarch\n\n",
                                         "Report,,,\nExported,2026-03-01,,\n",
                                         "# by hand, in haste\n",
                                         "Where;;How much;\n"},
                             *const separators[] = {",", ", ", ";", "\t"},
                             *const line_ends[] = {"\n", "\r\n", "\r", "\r\r\n", "\n \n"},
                             *const missing[] = {"", "NaN", "NA", "#N/A", "#DIV/0!", "null", "-"},
                             *const times[] = {"time", "TIME", "Timestamp", "Date Time"},
                             *const nodes[] = {"node", "Host Name", "NODE_ID "},
                             *const time_formats[] = {"%s",
                                                      "%s000",
                                                      "%FT%TZ",
                                                      "%F %T",
                                                      "%Y/%m/%d %T UTC",
                                                      "%d/%m/%Y %T",
                                                      "%-m/%-d/%Y %I:%M:%S %p",
                                                      "%d.%m.%Y %T",
                                                      "%d-%b-%Y %T",
                                                      "%a %b %e %T UTC %Y",
                                                      "%Y%m%dT%H%M%SZ"};
    struct style style = {.decimal = '.'};
    style.above = PICK(rng, titles);
    style.separator = PICK(rng, separators);
    style.line_end = PICK(rng, line_ends);
    style.quote = rng_below(rng, 2) ? "\"" : "";
    style.missing = PICK(rng, missing);
    style.header[0] = PICK(rng, times);
    style.header[1] = PICK(rng, nodes);
    style.header[2] = "a";
    style.header[3] = "b";
    style.time_format = PICK(rng, time_formats);
    bool by_commas = *style.separator == ',';
    style.decimal = !by_commas && rng_below(rng, 2) ? ',' : '.';
    style.group = (style.decimal == ','         ? ". '"
                   : by_commas && !*style.quote ? " ''"
                                                : ", '")[rng_below(rng, 4)];
    return style;
}

TEST(a_table_reads_alike_in_any_style_and_however_it_arrives)
{
    static const struct style clean = {"",   ",", "\n", "", "", {"time", "node", "a", "b"},
                                       "%s", '.', 0};
    struct rng rng = {3};
    for (int trial = 0; trial < 2000; trial++) {
        struct style style = random_style(&rng);
        struct buf plain = table_in(&clean, rng), styled = table_in(&style, rng);
        struct buf expected = frames_of(&plain, &usual), found = frames_of(&styled, &usual);
        if (found.length != expected.length || memcmp(found.data, expected.data, found.length) != 0)
            fail_msg("%s", buf_text(&styled));
        if (trial % 50 == 0)
            assert_any_arrival_reads_alike(&styled, &expected, &rng);
        buf_free(&plain);
        buf_free(&styled);
        buf_free(&expected);
        buf_free(&found);
    }
}

TEST(a_collector_reads_alike_however_it_arrives)
{
    struct rng rng = {4};
    glob_t files;
    assert_int_equal(glob("tests/data/collectors/*", 0, NULL, &files), 0);
    for (size_t i = 0; i < 3 * files.gl_pathc; i++) {
        struct buf text = content_of(files.gl_pathv[i / 3]), expected = frames_of(&text, &usual);
        assert_any_arrival_reads_alike(&text, &expected, &rng);
        buf_free(&text);
        buf_free(&expected);
    }
    globfree(&files);
}

TEST(a_long_table_in_any_order_is_the_wide_one)
{
    enum { TIMES = 9, METRICS = 3, LINES = TIMES * METRICS };
    struct rng rng = {5};
    for (int trial = 0; trial < 50; trial++) {
        struct buf wide = {0}, tall = {0};
        char lines[LINES][32];
        buf_add_text(&wide, "time,m0,m1,m2");
        for (int i = 0; i < LINES; i++) {
            unsigned value = rng_below(&rng, 1000);
            snprintf(lines[i], sizeof lines[i], "%d,m%d,%u\n", i / METRICS, i % METRICS, value);
            if (i % METRICS == 0)
                wide.length += (size_t)sprintf(buf_room(&wide, 32), "\n%d", i / METRICS);
            wide.length += (size_t)sprintf(buf_room(&wide, 32), ",%u", value);
        }
        buf_add_text(&tall, "time,metric,value\n");
        for (int i = 0; i < LINES; i++) { /* the first instant gives the columns their order */
            int other = i < METRICS ? i : i + (int)rng_below(&rng, LINES - (uint32_t)i);
            buf_add_text(&tall, lines[other]);
            memmove(lines[other], lines[i], sizeof lines[i]);
        }
        struct buf expected = frames_of(&wide, &widening), found = frames_of(&tall, &widening);
        assert_same(&found, &expected);
        buf_free(&wide);
        buf_free(&tall);
        buf_free(&expected);
        buf_free(&found);
    }
}

static void add_awkward_text(struct buf *to, struct rng *rng)
{
    static const char *const parts[] = {"=",       "+",        "-",      "@",      "'",      "\"",
                                        ",",       ";",        "|",      "\t",     "\n",     "\r",
                                        " ",       "#",        "1",      "x",      "NA",     "inf",
                                        "\033[2J", "\xc2\x9b", "\u00e9", "\uff1d", "\u00a0", "```"};
    for (uint32_t count = 1 + rng_below(rng, 4); count > 0; count--)
        buf_add_text(to, PICK(rng, parts));
}

static void assert_no_formula(const char *line, size_t length)
{
    struct csv_record record = {0};
    struct error err;
    double number;
    assert_int_equal(csv_split(&record, line, length, ',', &err), 0);
    for (size_t i = 0; i < record.count; i++) {
        const char *cell = csv_field(&record, i), *first = cell + strspn(cell, " ");
        assert_true(!*first || !strchr("=+-@\t\r", *first) ||
                    (parse_number(cell, &number) && isfinite(number)));
    }
    csv_record_free(&record);
}

TEST(any_text_is_no_formula_in_csv_and_reads_back)
{
    struct rng rng = {6};
    for (int trial = 0; trial < 3000; trial++) {
        struct buf name = {0}, label = {0}, csv = {0};
        struct error err;
        add_awkward_text(&name, &rng);
        add_awkward_text(&label, &rng);
        struct schema *schema = schema_new(KIND_TABLE);
        schema_append(schema, "label", TYPE_TEXT, ROLE_KEY);
        schema_append(schema, buf_text(&name), TYPE_DOUBLE, ROLE_VALUE);
        struct row row = {schema, &(struct field){buf_text(&label), NAN},
                          as_cells(&(double){-1.5})};
        struct sink *printer = csv_printer_new(&csv);
        for (int line = 0; line < 4; line++) { /* the fast path starts at the third row */
            size_t start = csv.length;
            assert_int_equal(
                line ? sink_row(printer, &row, &err) : sink_header(printer, schema, &err), 0);
            assert_no_formula(csv.data + start, csv.length - start - 1);
        }
        int fd = file_holding(csv.data, csv.length);
        struct reader *reader = reader_of(source_attach(fd, "in", &usual), &usual);
        for (int line = 0; line < 4; line++) {
            if (reader_next(reader, true, &row, &err) != (line ? READ_OK : READ_HEADER) ||
                !schema_equal(row.schema, schema))
                fail_msg("%s", buf_text(&csv));
            assert_true(line == 0 || same_text(row.fields[0].text, label.data));
        }
        reader_free(reader);
        close(fd);
        sink_free(printer);
        schema_release(schema);
        buf_free(&name);
        buf_free(&label);
        buf_free(&csv);
    }
}

TEST(any_bytes_are_made_safe_for_a_terminal)
{
    struct rng rng = {7};
    for (int trial = 0; trial < 3000; trial++) {
        char text[9] = "";
        for (size_t i = 0; i + 1 < sizeof text; i++)
            text[i] = (char)(rng_below(&rng, 4) ? 1 + rng_below(&rng, 255) : 0xc2);
        struct buf shown = {0}, valid = {0};
        add_printable_text(&shown, text);
        add_json_text(&shown, text);
        add_as_utf8(&valid, shown.data, shown.length);
        assert_same(&valid, &shown);
        for (const unsigned char *at = (const unsigned char *)buf_text(&shown); *at; at++)
            assert_false(*at < ' ' || *at == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0));
        buf_free(&shown);
        buf_free(&valid);
    }
}

static bool loads(const char *path, bool of_states)
{
    struct error err;
    struct model *model = of_states ? NULL : model_load(path, all_learners, &err);
    struct trueexplain_model *beliefs = of_states ? trueexplain_model_load(path, &err) : NULL;
    bool loaded = model || beliefs;
    model_free(model);
    trueexplain_model_free(beliefs);
    return loaded;
}

TEST(a_model_with_any_one_byte_changed_is_refused)
{
    struct rng rng = {8};
    glob_t files;
    assert_int_equal(glob("tests/data/v1/*.model", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct buf model = content_of(files.gl_pathv[i]);
        int fd = file_holding(model.data, model.length);
        char *path = mem_format("/dev/fd/%d", fd);
        bool of_states = loads(path, true);
        /* Each byte of a small one; the checksum is the same code for a large one. */
        for (size_t at = 0; at < model.length; at += 1 + model.length / 8192) {
            char changed = (char)(model.data[at] ^ (1 + rng_below(&rng, 255)));
            assert_int_equal(pwrite(fd, &changed, 1, (off_t)at), 1);
            assert_false(loads(path, of_states));
            assert_int_equal(pwrite(fd, model.data + at, 1, (off_t)at), 1);
        }
        assert_true(loads(path, of_states));
        close(fd);
        free(path);
        buf_free(&model);
    }
    globfree(&files);
}

TEST(joined_streams_can_be_cut_only_where_one_is_whole)
{
    struct buf text = content_of("tests/data/collectors/collectl.tab"),
               frames = frames_of(&text, &usual), joined = {0};
    size_t ends[UTF16 + 1], whole = 0;
    for (enum packing packing = PLAIN; packing <= UTF16; packing++) {
        struct buf one = packed(&frames, packing % UTF16);
        buf_add(&joined, one.data, one.length);
        ends[packing] = joined.length;
        buf_free(&one);
    }
    for (size_t start = 0; start < UTF16; start++) {
        size_t from = start ? ends[start - 1] : 0;
        whole = start;
        for (size_t length = from; length <= joined.length; length++) {
            struct error err;
            text.length = 0;
            bool accepted =
                convert_to_frames(joined.data + from, length - from, &usual, &text, &err) == 0;
            assert_int_equal(accepted, length == ends[whole]);
            whole += accepted;
        }
    }
    buf_free(&text);
    buf_free(&frames);
    buf_free(&joined);
}

int main(void)
{
    setenv("TZ", "UTC", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_reads_alike_in_any_style_and_however_it_arrives),
        cmocka_unit_test(a_collector_reads_alike_however_it_arrives),
        cmocka_unit_test(a_long_table_in_any_order_is_the_wide_one),
        cmocka_unit_test(any_text_is_no_formula_in_csv_and_reads_back),
        cmocka_unit_test(any_bytes_are_made_safe_for_a_terminal),
        cmocka_unit_test(a_model_with_any_one_byte_changed_is_refused),
        cmocka_unit_test(joined_streams_can_be_cut_only_where_one_is_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
