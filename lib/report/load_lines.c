#include "report/load_lines.h"

#include "frame/leaders.h"
#include "text/escape.h"
#include "text/units.h"

enum { BAR_CELLS = 10, MOST_GPU_LINES = 4 };

struct lines {
    struct buf *to;
    const struct signals *signals;
    bool is_utf8;
};

static double signal_of(const struct lines *lines, const char *name)
{
    return signal_combined(lines->signals, quantity_find(name), 0);
}

static double device_signal(const struct lines *lines, const char *name, size_t device)
{
    return *signal_lanes(lines->signals, quantity_find(name), device);
}

static void begin_line(const struct lines *lines, const char *title, double share)
{
    buf_add_format(lines->to, "%-8s", title);
    for (size_t i = 0; i < BAR_CELLS; i++) {
        bool is_filled = share * BAR_CELLS > (double)i + 0.5;
        buf_add_text(lines->to, isnan(share)     ? " "
                                : lines->is_utf8 ? is_filled ? "█" : "░"
                                : is_filled      ? "#"
                                                 : ".");
    }
    buf_add_text(lines->to, "  ");
}

static void add_percent(struct buf *to, double share)
{
    buf_add_format(to, "%.0f%%", 100 * fmax(share, 0));
}

/* Adds nothing for a value that is not known. */
static void add_part(struct buf *to, const char *before, void (*add)(struct buf *, double),
                     double value, const char *after)
{
    if (isnan(value))
        return;
    buf_add_text(to, before);
    add(to, value);
    buf_add_text(to, after);
}

static void end_line(const struct lines *lines, const char *pressure)
{
    double waited = signal_of(lines, pressure);
    add_part(lines->to, "; tasks wait ", add_percent, waited >= 0.01 ? waited : NAN, "");
    buf_add_char(lines->to, '\n');
}

static void add_cpus(const struct lines *lines)
{
    double busy = signal_of(lines, "cpu.busy"), cores = signal_of(lines, "cpu.cores");
    if (isnan(busy))
        return;
    begin_line(lines, "CPUs", busy);
    add_part(lines->to, "", add_percent, busy, "");
    add_part(lines->to, " of ", add_rounded_number, cores, "");
    add_part(lines->to, " busy, load ", add_rounded_number, signal_of(lines, "cpu.load") * cores,
             "");
    end_line(lines, "cpu.pressure");
}

static void add_memory(const struct lines *lines)
{
    double used = 1 - signal_of(lines, "mem.available"), total = signal_of(lines, "mem.total"),
           swap = signal_of(lines, "mem.swap");
    if (isnan(used * total))
        return;
    begin_line(lines, "Memory", used);
    add_part(lines->to, "", add_rounded_bytes, used * total, "");
    add_part(lines->to, " of ", add_rounded_bytes, total, "");
    add_part(lines->to, ", and ", add_rounded_bytes, swap > 0 ? swap * total : NAN, " in swap");
    end_line(lines, "mem.pressure");
}

static void add_disks(const struct lines *lines)
{
    const struct names *mounts = &lines->signals->converter->devices[OF_MOUNT].names;
    double fullest = signal_of(lines, "fs.used");
    size_t mount = 0;
    while (mount < mounts->count && device_signal(lines, "fs.used", mount) != fullest)
        mount++;
    if (mount == mounts->count)
        return;
    begin_line(lines, "Disks", fullest);
    add_printable_text(lines->to, mounts->items[mount]);
    add_part(lines->to, " is ", add_percent, fullest, " full");
    add_part(lines->to, ", I/O ", add_rounded_bytes,
             signal_of(lines, "io.read") + signal_of(lines, "io.write"), "/s");
    end_line(lines, "io.pressure");
}

static void add_network(const struct lines *lines)
{
    if (isnan(signal_of(lines, "net.receive")))
        return;
    begin_line(lines, "Network", NAN);
    add_part(lines->to, "", add_rounded_bytes, signal_of(lines, "net.receive"), "/s in");
    add_part(lines->to, ", ", add_rounded_bytes, signal_of(lines, "net.send"), "/s out");
    buf_add_char(lines->to, '\n');
}

/* The caller frees the text. */
static char *holder_words(const struct row *sample, const char *gpu)
{
    static const enum leader_part parts[] = {LEADER_COMMAND, LEADER_USER, LEADER_OWNER};
    struct buf words = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *column = holder_column_name(gpu, parts[i]);
        const char *text = row_text(sample, schema_field(sample->schema, column));
        free(column);
        if (!text || (parts[i] == LEADER_OWNER && !job_of_owner(text)))
            continue;
        buf_add_text(&words, words.length ? ", " : "; ");
        add_printable_text(&words, text);
    }
    return buf_text(&words);
}

/* The GPUs of one holder share a line, and the last line takes all that are left. */
static void add_gpus(const struct lines *lines, const struct row *sample)
{
    const struct names *gpus = &lines->signals->converter->devices[OF_GPU].names;
    struct names holders = {0};
    struct {
        double count, busy, memory;
    } sums[MOST_GPU_LINES] = {0};
    for (size_t i = 0; i < gpus->count; i++) {
        char *words = holder_words(sample, gpus->items[i]);
        size_t line = min_size(names_add(&holders, words), MOST_GPU_LINES - 1);
        free(words);
        sums[line].count++;
        sums[line].busy += device_signal(lines, "gpu.busy", i);
        sums[line].memory += device_signal(lines, "gpu.memory", i);
    }
    for (size_t i = 0; i < min_size(holders.count, MOST_GPU_LINES); i++) {
        begin_line(lines, i ? "" : "GPUs", sums[i].busy / sums[i].count);
        buf_add_format(lines->to, "%.0f of %zu", sums[i].count, gpus->count);
        add_part(lines->to, ": ", add_percent, sums[i].busy / sums[i].count, " busy");
        add_part(lines->to, ", memory ", add_percent, sums[i].memory / sums[i].count, "");
        buf_add_format(lines->to, "%s\n",
                       i + 1 == MOST_GPU_LINES && holders.count > MOST_GPU_LINES
                           ? "; others"
                           : holders.items[i]);
    }
    names_free(&holders);
}

void add_load_lines(struct buf *to, const struct signals *signals, const struct row *sample,
                    bool is_utf8)
{
    const struct lines lines = {to, signals, is_utf8};
    buf_add_char(to, '\n');
    add_cpus(&lines);
    add_memory(&lines);
    add_disks(&lines);
    add_network(&lines);
    add_gpus(&lines, sample);
}
