#include "collector/recognise.h"

#include <ctype.h>

#include "collector/collector.h"
#include "text/number.h"

struct search {
    const struct collector_options *options;
    bool is_header_file, is_mid_file;
};

static bool is_candidate(const struct collector_format *collector, const struct search *search)
{
    const struct csv_options *csv = search->options->csv;
    bool by_line = csv->keep_device_lines || csv->all_text || csv->time || csv->node || csv->job ||
                   (search->is_header_file && !search->options->wide);
    return !(by_line && collector->is_csv) && (!search->is_header_file || collector->take_header) &&
           (!search->is_mid_file || collector->repeats_header);
}

static enum format_match try_collectors(const struct line *first, const struct peek *after,
                                        const struct search *search,
                                        const struct collector_format **collector)
{
    for (int is_loose = 0; is_loose <= 1; is_loose++) {
        for (size_t i = 0; collector_at(i / MAX_COLLECTOR_FORMATS); i++) {
            const struct collector_format *candidate = *collector =
                collector_at(i / MAX_COLLECTOR_FORMATS)->formats[i % MAX_COLLECTOR_FORMATS];
            if (!candidate || candidate->is_loose != is_loose || !is_candidate(candidate, search))
                continue;
            struct peek rest = *after;
            enum format_match answer = candidate->recognise(first, &rest);
            if (answer != FORMAT_DIFFERS)
                return answer;
        }
    }
    return FORMAT_DIFFERS;
}

/* Returns whether the line is mostly numbers in columns that spaces align. No CSV starts so. */
static bool is_aligned_numbers(const struct line *line)
{
    size_t words = 0, numbers = 0;
    for (size_t i = 0; i < line->length; i++) {
        char c = line->text[i], before = (char)(i > 0 ? line->text[i - 1] : ' ');
        if (c == '\t' || c == ';' ||
            (c == ',' && !(is_digit(before) && is_digit(line->text[i + 1]))))
            return false;
        words += c != ' ' && before == ' ';
        numbers += is_digit(c) && before == ' ';
    }
    return numbers >= 3 && 2 * numbers > words && line_holds(line, "  ") && line->text[0] != '#';
}

static enum format_match search_from(struct input *in, bool ended, struct search search,
                                     uint64_t *lines_passed,
                                     const struct collector_format **collector)
{
    for (;;) {
        struct peek peek = {in, ended, 0};
        struct line first;
        enum read_status status = peek_line(&peek, &first);
        if (status != READ_OK)
            return status == READ_END ? FORMAT_DIFFERS : FORMAT_UNDECIDED;
        search.is_mid_file = *lines_passed > 0;
        enum format_match answer = try_collectors(&first, &peek, &search, collector);
        if (answer != FORMAT_DIFFERS || (!search.is_mid_file && !is_aligned_numbers(&first)))
            return answer;
        if (!search.is_mid_file && !search.is_header_file)
            note_awaiting_header(in->name);
        for (size_t i = 0; i < peek.at; i++)
            *lines_passed += input_bytes(in)[i] == '\n';
        *lines_passed += *lines_passed == 0;
        in->taken += peek.at;
    }
}

enum format_match collector_recognise(struct input *in, bool ended,
                                      const struct collector_options *options,
                                      uint64_t *lines_passed,
                                      const struct collector_format **collector)
{
    return search_from(in, ended, (struct search){.options = options}, lines_passed, collector);
}

enum format_match collector_recognise_header(struct input *in, bool ended,
                                             const struct collector_options *options,
                                             uint64_t *lines_passed,
                                             const struct collector_format **collector)
{
    return search_from(in, ended, (struct search){.options = options, .is_header_file = true},
                       lines_passed, collector);
}

bool column_names_device(const char *name)
{
    /* In small letters these are the names of ordinary columns too. */
    return (isupper((unsigned char)*name) && sysstat_names_device(name)) ||
           nvidia_names_device(name);
}
