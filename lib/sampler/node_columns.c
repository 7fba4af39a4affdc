#include "sampler/node_columns.h"

#include "base/note.h"
#include "format/virtual_links.h"
#include "text/number.h"

enum { MAX_DISKS = 64, MAX_LINKS = 32 };

struct word_column {
    size_t word;
    const char *metric;
};

static bool is_past_limit(size_t count, size_t limit, const char *devices, bool *was_said)
{
    if (count == limit && !*was_said)
        note("only the first %zu %s are sampled; the others go unchecked", limit, devices);
    *was_said |= count == limit;
    return count == limit;
}

static void add_pressure(struct sample *sample, struct kernel_files *files)
{
    static const struct {
        const char *file, *some, *full, *mean;
    } resources[] = {{"pressure/cpu", "cpu_some_us", NULL, "cpu_some_avg10"},
                     {"pressure/memory", "memory_some_us", "memory_full_us", "memory_some_avg10"},
                     {"pressure/io", "io_some_us", "io_full_us", "io_some_avg10"}};
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        const char *text = read_proc_file(files, resources[i].file);
        if (!text)
            continue;
        sample_add_count(sample, NULL, resources[i].some, "pressure", count_after(text, "total="));
        const char *mean = strstr(text, "avg10=");
        sample_add_number(sample, NULL, resources[i].mean, "pressure",
                          mean ? round(leading_number(mean + strlen("avg10="))) : NAN);
        if (resources[i].full)
            sample_add_count(sample, NULL, resources[i].full, "pressure",
                             count_after(strstr(text, "full"), "total="));
    }
}

static void add_tasks_and_files(struct sample *sample, struct kernel_files *files)
{
    const char *text = read_proc_file(files, "loadavg");
    sample_add_number(sample, NULL, "load_1min", "kernel", leading_number(text));
    sample_add_count(sample, NULL, "thread_count", "kernel", count_after(text, "/"));
    sample_add_count(sample, NULL, "threads_max", "kernel",
                     leading_count(read_proc_file(files, "sys/kernel/threads-max")));
    sample_add_count(sample, NULL, "pid_max", "kernel",
                     leading_count(read_proc_file(files, "sys/kernel/pid_max")));
    text = read_proc_file(files, "sys/fs/file-nr");
    sample_add_count(sample, NULL, "open_files", "kernel", leading_count(text));
    sample_add_count(sample, NULL, "file_max", "kernel",
                     leading_count(text ? strrchr(text, '\t') : NULL));
}

/* The kernel puts a "p" before the number if the disk's name ends in a digit. */
static bool is_partition_of(const char *name, const char *disk)
{
    size_t length = strlen(disk);
    if (length == 0 || strncmp(name, disk, length) != 0)
        return false;
    name += length;
    return (!is_digit(disk[length - 1]) || *name++ == 'p') && is_digit(*name);
}

void add_disk_columns(struct sample *sample, char *text)
{
    static const char *const ignored[] = {"loop*", "ram*", "zram*", "fd[0-9]*", "sr[0-9]*", NULL};
    enum { NAME = 2, READS = 3, WRITES = 7, WORDS = 14 };
    static const struct word_column columns[] = {
        {READS, "disk_reads"},   {5, "disk_read_sectors"},  {6, "disk_read_ms"},
        {WRITES, "disk_writes"}, {9, "disk_write_sectors"}, {10, "disk_write_ms"},
        {12, "disk_busy_ms"},    {13, "disk_queue_ms"}};
    const char *disk = "";
    char *words[WORDS];
    for (size_t disks = 0; text;) {
        if (first_words(strsep(&text, "\n"), words, WORDS) < WORDS ||
            is_partition_of(words[NAME], disk))
            continue;
        disk = words[NAME];
        if (!(leading_count(words[READS]) || leading_count(words[WRITES])) ||
            matches_any(ignored, disk))
            continue;
        static bool was_said;
        if (is_past_limit(disks++, MAX_DISKS, "disks", &was_said))
            break;
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            sample_add_count(sample, disk, columns[i].metric, "disk",
                             leading_count(words[columns[i].word]));
    }
}

/* A driver that does not track the state, such as a tunnel's, says "unknown" while it works. */
static void add_link_state(struct sample *sample, const char *link, const char *sys,
                           struct buf *text)
{
    char path[PATH_MAX];
    const char *state =
        read_text_file(text, format_path(path, "%s/class/net/%s/operstate", sys, link));
    sample_add_count(sample, link, "link_up", "net",
                     state ? same_text(state, "up\n") || same_text(state, "unknown\n")
                           : MISSING_COUNT);
    format_path(path, "%s/class/net/%s/carrier_down_count", sys, link);
    sample_add_count(sample, link, "link_downs", "net", leading_count(read_text_file(text, path)));
}

void add_link_columns(struct sample *sample, char *text, const char *sys)
{
    enum { RECEIVED = 1, SENT = 9, WORDS = 12 };
    static const struct word_column columns[] = {
        {0, "link_rx_bytes"},   {RECEIVED, "link_rx_packets"}, {2, "link_rx_errors"},
        {3, "link_rx_drops"},   {8, "link_tx_bytes"},          {SENT, "link_tx_packets"},
        {10, "link_tx_errors"}, {11, "link_tx_drops"}};
    struct buf state = {0};
    char *words[WORDS];
    for (size_t links = 0; text;) {
        char *line = strsep(&text, "\n"), *link = strsep(&line, ":");
        link += strspn(link, " ");
        if (!line || first_words(line, words, WORDS) < WORDS ||
            !(leading_count(words[RECEIVED]) || leading_count(words[SENT])) ||
            is_virtual_link(link))
            continue;
        static bool was_said;
        if (is_past_limit(links++, MAX_LINKS, "links", &was_said))
            break;
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            sample_add_count(sample, link, columns[i].metric, "net",
                             leading_count(words[columns[i].word]));
        add_link_state(sample, link, sys, &state);
    }
    buf_free(&state);
}

/* One line names TCP's counters, and the next holds their values. */
void add_tcp_columns(struct sample *sample, char *text)
{
    static const char *const kernel_names[] = {"CurrEstab", "InSegs", "OutSegs", "RetransSegs",
                                               NULL};
    static const char *const metrics[] = {"tcp_connections", "tcp_in_segments", "tcp_out_segments",
                                          "tcp_retransmits"};
    enum { WORDS = 32 };
    char *names[WORDS], *values[WORDS];
    text = text ? strstr(text, "Tcp:") : NULL;
    size_t name_count = text ? first_words(strsep(&text, "\n"), names, WORDS) : 0;
    size_t value_count = text ? first_words(strsep(&text, "\n"), values, WORDS) : 0;
    uint64_t counts[] = {MISSING_COUNT, MISSING_COUNT, MISSING_COUNT, MISSING_COUNT};
    for (size_t i = 0; i < min_size(name_count, value_count); i++) {
        size_t known = text_index(kernel_names, names[i]);
        if (known != NOT_FOUND)
            counts[known] = leading_count(values[i]);
    }
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        sample_add_count(sample, NULL, metrics[i], "tcp", counts[i]);
}

void add_node_columns(struct sample *sample, struct kernel_files *files)
{
    add_pressure(sample, files);
    add_tasks_and_files(sample, files);
    add_tcp_columns(sample, read_proc_file(files, "net/snmp"));
    add_disk_columns(sample, read_proc_file(files, "diskstats"));
    add_link_columns(sample, read_proc_file(files, "net/dev"), files->sys);
}
