/* atop -P: lines of LABEL HOST EPOCH DATE TIME INTERVAL and the label's fields. SEP ends a sample,
 * and RESET starts one that counts from the boot. */
#include "collector/atop/fields.h"
#include "collector/format.h"
#include "collector/process_leaders.h"
#include "text/number.h"

enum { LABEL, HOST, EPOCH, DATE, CLOCK, INTERVAL, FIRST_FIELD };

struct atop {
    struct process_leaders leaders;
    struct buf device, name;
    double time;
    bool is_since_boot, follows_process;
    double boot_sample_time; /* to find that sample's end if grep has removed SEP; 0 until known */
};

static bool is_word(const struct line *line, const char *word)
{
    return line->length == strlen(word) && memcmp(line->text, word, line->length) == 0;
}

static bool has_common_fields(const struct csv_record *words)
{
    return words->count > FIRST_FIELD && strlen(csv_field(words, LABEL)) == 3 &&
           parse_count(csv_field(words, EPOCH), &(uint64_t){0}) &&
           glob_matches("[0-9]*/[01][0-9]/[0-3][0-9]", csv_field(words, DATE)) &&
           glob_matches("??:??:??", csv_field(words, CLOCK)) &&
           parse_count(csv_field(words, INTERVAL), &(uint64_t){0});
}

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    struct line line = *first;
    while (is_word(&line, "RESET") || is_word(&line, "SEP")) {
        enum read_status status = peek_line(rest, &line);
        if (status != READ_OK)
            return status == READ_END ? FORMAT_DIFFERS : FORMAT_UNDECIDED;
    }
    struct csv_record words = {0};
    bool matches = line.length > 3 && line.text[3] == ' ' &&
                   split_words(&words, line.text, line.length, &(struct error){0}) == 0 &&
                   has_common_fields(&words);
    csv_record_free(&words);
    return matches ? FORMAT_MATCHES : FORMAT_DIFFERS;
}

static double number_at(const struct csv_record *words, size_t index)
{
    double number;
    return index < words->count && parse_number(csv_field(words, index), &number) ? number : NAN;
}

static double in_unit(double value, enum atop_unit unit, double scale, double interval)
{
    if (value < 0) /* the kernel does not count it */
        return NAN;
    if (unit == ATOP_PAGES || unit == ATOP_PAGE_COUNT)
        value *= scale;
    if (unit == ATOP_TICKS)
        value /= scale;
    return unit < ATOP_COUNT ? value : interval > 0 ? value / interval : NAN;
}

static int take_fields(struct atop *atop, struct collector_context *context,
                       const struct atop_field *field, struct error *err)
{
    const struct csv_record *words = &context->record;
    const char *label = csv_field(words, LABEL);
    double scale = NAN, interval = number_at(words, INTERVAL), value;
    atop->device.length = 0;
    for (size_t i = FIRST_FIELD; i < words->count && field->unit != ATOP_END; i++, field++) {
        const char *word = csv_field(words, i);
        if (field->unit == ATOP_DEVICE) {
            buf_add_text(&atop->device, field->name);
            buf_add_text(&atop->device, word);
        }
        if (field->unit <= ATOP_DEVICE)
            continue;
        if (!parse_reading(word, "", &value))
            return fail(err, "'%.60s' is not a number; correct it, or use --skip-bad", word);
        if (field->unit == ATOP_SCALE) {
            scale = value;
            continue;
        }
        atop->name.length = 0;
        buf_add_format(&atop->name, "%s_%s", label, field->name);
        if (reading_add(context->readings, buf_text(&atop->device), buf_text(&atop->name),
                        (struct field){NULL, in_unit(value, field->unit, scale, interval)},
                        err) < 0)
            return -1;
    }
    return 0;
}

/* The name follows the pid, in parentheses unless -Z is given. Returns the place of the state,
 * which follows the name. */
static size_t take_command(struct atop *atop, const struct csv_record *words)
{
    size_t at = FIRST_FIELD + 1;
    bool is_enclosed = csv_field(words, at)[0] == '(';
    atop->name.length = 0;
    buf_add_text(&atop->name, csv_field(words, at) + is_enclosed);
    for (at++; is_enclosed && at < words->count; at++) {
        if (glob_matches("*)", buf_text(&atop->name)) && strlen(csv_field(words, at)) == 1) {
            atop->name.length--;
            break;
        }
        buf_add_char(&atop->name, ' ');
        buf_add_text(&atop->name, csv_field(words, at));
    }
    return at;
}

static bool is_thread(const struct csv_record *words, size_t index)
{
    return index < words->count && strcmp(csv_field(words, index), "n") == 0;
}

/* Each field's place is counted from the state. */
static void take_process(struct atop *atop, const struct csv_record *words)
{
    enum { HERTZ = 1, USER, SYSTEM, CPU_IS_PROCESS = 11 };
    enum { RESIDENT_KIB = 3, MEMORY_IS_PROCESS = 14 };
    enum { READ_SECTORS = 4, WRITE_SECTORS = 6, SECTOR = 512 };
    const char *label = csv_field(words, LABEL);
    size_t state = take_command(atop, words);
    struct process_line process = {buf_text(&atop->name), csv_field(words, FIRST_FIELD),
                                   atop->time};
    struct process_leaders *leaders = &atop->leaders;
    double interval = number_at(words, INTERVAL);
    if (strcmp(label, "PRC") == 0 && !is_thread(words, state + CPU_IS_PROCESS)) {
        double ticks = number_at(words, state + HERTZ) * interval;
        double kernel = number_at(words, state + SYSTEM) / ticks;
        process_leaders_take(leaders, &process, LEADER_CPU,
                             number_at(words, state + USER) / ticks + kernel);
        process_leaders_take(leaders, &process, LEADER_KERNEL, kernel);
    } else if (strcmp(label, "PRM") == 0 && !is_thread(words, state + MEMORY_IS_PROCESS)) {
        process_leaders_take(leaders, &process, LEADER_SIZE,
                             number_at(words, state + RESIDENT_KIB) * 1024);
    } else if (strcmp(label, "PRD") == 0 && !is_thread(words, words->count - 1)) {
        double written = number_at(words, state + WRITE_SECTORS) * SECTOR / interval;
        process_leaders_take(leaders, &process, LEADER_WRITES, written);
        process_leaders_take(leaders, &process, LEADER_IO,
                             number_at(words, state + READ_SECTORS) * SECTOR / interval + written);
    }
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct atop *atop = state;
    const struct csv_record *words = &context->record;
    if (line->unterminated)
        return fail(err, "the line is cut short");
    if (is_word(line, "SEP") || is_word(line, "RESET")) {
        atop->is_since_boot = is_word(line, "RESET");
        atop->boot_sample_time = 0;
        if (atop->is_since_boot)
            collector_skip(context, "the first sample, which holds totals since boot");
        return LINE_ENDS_ROUND;
    }
    if (split_words(&context->record, line->text, line->length, err) < 0)
        return -1;
    /* A process's command may hold a line break. */
    if (!has_common_fields(words))
        return atop->follows_process
                   ? 0
                   : fail(err, "the line is not one of atop -P; correct it, or use --skip-bad");
    atop->follows_process = line_starts_with(line, "PR");
    double time = number_at(words, EPOCH);
    if (context->readings->count > 0 && time != atop->time)
        return LINE_STARTS_ROUND;
    atop->is_since_boot &= atop->boot_sample_time == 0 || time == atop->boot_sample_time;
    atop->boot_sample_time = atop->is_since_boot ? time : 0;
    atop->time = time;
    if (atop->is_since_boot)
        return 0;
    if (reading_start(context->readings, csv_field(words, HOST), NULL, time, err) < 0)
        return -1;
    if (atop->follows_process && words->count > FIRST_FIELD + 1)
        take_process(atop, words);
    const struct atop_field *fields =
        atop_fields_of(csv_field(words, LABEL), csv_field(words, FIRST_FIELD));
    return fields ? take_fields(atop, context, fields, err) : 0;
}

static int end_round(void *state, struct collector_context *context, struct error *err)
{
    struct atop *atop = state;
    return context->readings->count > 0
               ? process_leaders_add(&atop->leaders, context->readings, atop->time, err)
               : 0;
}

static void release(void *state)
{
    struct atop *atop = state;
    process_leaders_free(&atop->leaders);
    buf_free(&atop->device);
    buf_free(&atop->name);
}

const struct collector_format atop_format = {
    .assembly_mode = READINGS_UNSORTED,
    .state_size = sizeof(struct atop),
    .recognise = recognise,
    .take_line = take_line,
    .end_round = end_round,
    .free = release,
};
