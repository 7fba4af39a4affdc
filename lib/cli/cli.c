#include "cli/cli.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/limits.h"
#include "base/note.h"
#include "base/progress.h"
#include "cli/console.h"
#include "cli/interrupts.h"
#include "io/atomic_file.h"
#include "text/locale_options.h"

#define VERSION "0.2.0"

enum { EXIT_USAGE = 2 };

static const struct tool *this_tool;
static struct job job;
static size_t format = NOT_FOUND, threads;
static bool wants_help, wants_version;

static const struct cli_option shared_options[] = {
    TEXT('o', "output", "FILE", &job.writing.path, "write FILE, replacing it only on success"),
    CHOICE(0, "to", "FORMAT", &format, format_names, "frames, csv, jsonl, table or compact"),
    FLAG('z', "zstd", &job.writing.compress, "compress the output"),
    COUNT('j', "threads", &threads, 1, MAX_THREADS, "threads (default: the CPUs it may use)"),
    LIST(0, "set", "KEY=VALUE", &job.reading.settings, "give every input row a key",
         .describes_input = true),
    LIST(0, "header", "FILE", &job.reading.headers, "the header of CSV input that has none",
         .describes_input = true),
    TEXT(0, "time", "COLUMN", &job.reading.csv.time, "the CSV column that holds the time",
         .describes_input = true),
    TEXT(0, "node", "COLUMN", &job.reading.csv.node, "the CSV column that names the node",
         .describes_input = true),
    TEXT(0, "node-from", "PART", &job.reading.node_from,
         "take the node from each path: file, folder or a regex", .describes_input = true),
    TEXT(0, "job", "COLUMN", &job.reading.csv.job, "the CSV column that names the job",
         .describes_input = true),
    CHOICE(0, "dates", "ORDER", &locale_options.dates, date_order_names,
           "dmy or mdy: how to read 01/02/2026", .describes_input = true),
    CHOICE(0, "decimal", "MARK", &locale_options.decimal, decimal_mark_names,
           "point or comma: how to read 1,234 and 1.234", .describes_input = true),
    FLAG(0, "skip-bad", &job.reading.csv.skip_bad, "count and skip bad CSV lines",
         .describes_input = true),
    FLAG('h', "help", &wants_help, "show this help"),
    FLAG(0, "version", &wants_version, "show the version"),
    {0},
};

static void print_help(const struct tool *tool)
{
    printf("Usage: %s [OPTION]... %s\n%s\n\n", tool->name, tool->operands, tool->summary);
    options_print(tool->options, stdout);
    printf("%sIn every tool:\n", tool->options->name ? "\n" : "");
    options_print(shared_options, stdout);
    printf("\nExample:\n  %s\n\nSee %s(1) and vitals(7).\n", tool->example, tool->name);
}

static void on_exhaustion(void)
{
    /* The stream gets no end marker, so the later stages fail too. */
    fprintf(stderr, "%s: out of memory; use fewer columns or rows, or raise the limit\n",
            this_tool->name);
    atomic_file_abandon();
    _exit(this_tool->failure_status ?: EXIT_FAILURE);
}

static void choose_output(void)
{
    if (same_text(job.writing.path, "-"))
        job.writing.path = NULL;
    bool terminal = !job.writing.path && isatty(STDOUT_FILENO);
    job.writing.format = format != NOT_FOUND ? (enum format)format
                         : terminal          ? FORMAT_TABLE
                                             : FORMAT_FRAMES;
    job.writing.table.abridged = format == NOT_FOUND;
    struct winsize size;
    if (terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        job.writing.table.columns = size.ws_col;
    if (terminal)
        progress_set_listener(NULL); /* it would mix with the rows */
}

static int check_terminal(const struct tool *tool, struct error *err)
{
    if (tool->writes_model && format != NOT_FOUND && format != FORMAT_FRAMES)
        return fail_usage(err, "a model is written only as frames; leave out --to");
    bool binary = job.writing.format == FORMAT_FRAMES || job.writing.format == FORMAT_COMPACT ||
                  job.writing.compress || tool->writes_model;
    if (binary && !job.writing.path && isatty(STDOUT_FILENO))
        return fail_usage(
            err, "the output is binary, and would go to a terminal; give -o FILE or a pipe");
    return 0;
}

/* Parsing ahead costs CPU time, so it leaves half of the threads to what runs meanwhile. */
static unsigned parsing_threads(const struct tool *tool)
{
    struct stat output;
    bool feeds_stage = !tool->needs_whole_input && !job.writing.path &&
                       fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode);
    return tool->shares_out_nodes || feeds_stage ? job.threads / 2 : job.threads;
}

static int run(const struct tool *tool, struct error *err)
{
    const char *level = getenv("VITALS_CPU");
    if ((level && *level && cpu_force_level(level, err) < 0) || check_terminal(tool, err) < 0)
        return -1;
    job.threads = threads ? (unsigned)threads : cpu_count();
    job.reading.csv.threads = parsing_threads(tool);
    job.reading.must_end_whole = job.writing.path != NULL;
    if ((tool->prepare && tool->prepare(&job, err) < 0) ||
        !(job.out = writer_open(&job.writing, err)))
        return -1;
    job.sink = writer_sink(job.out);
    job.in = reader_new(job.operands.items, job.operands.count, NULL, &job.reading);
    return tool->run(&job, err) < 0 ? -1 : sink_finish(writer_sink(job.out), err);
}

/* Reports the error to the user and to the later stages, and returns the exit status. An error from
 * upstream is passed on unchanged, so that every stage names the one that failed first. */
static int report(const struct tool *tool, const struct error *err)
{
    bool upstream = err->cause == ERROR_UPSTREAM;
    char *shown =
        err->cause == ERROR_USAGE
            ? mem_format("%s; see %s --help", err->message, tool->name)
            : mem_format("%s%s", upstream ? "an earlier stage failed: " : "", err->message);
    char *passed =
        upstream ? mem_strdup(err->message) : mem_format("%s: %s", tool->name, err->message);
    struct error ignored;
    if (!job.out && !job.writing.path && !isatty(STDOUT_FILENO))
        job.out = writer_open(&job.writing, &ignored);
    if (job.out && job.writes_text)
        writer_plain_text(job.out);
    if (!err->is_shown)
        console_say(shown);
    if (job.out)
        writer_fail(job.out, passed);
    free(shown);
    free(passed);
    return tool->failure_status        ? tool->failure_status
           : err->cause == ERROR_USAGE ? EXIT_USAGE
                                       : EXIT_FAILURE;
}

/* Takes the verb from the operands, and gives the tool the verb's properties. */
static int choose_verb(struct tool *tool, const struct option_list *given, struct error *err)
{
    if (verb_take(tool->verbs, &job.operands, &job.verb, err) < 0)
        return -1;
    tool->needs_whole_input |= tool->verbs[job.verb].needs_whole_input;
    tool->writes_model |= tool->verbs[job.verb].writes_model;
    return verb_check_options(tool->verbs, job.verb, given, err);
}

int cli_main(const struct tool *tool, int argc, char **argv)
{
    const struct cli_option *const tables[] = {tool->options, shared_options, NULL};
    struct tool chosen = *tool;
    struct option_list given = {0};
    struct error err;
    this_tool = tool;
    mem_set_exhaustion_handler(on_exhaustion);
    console_init(tool->name);
    int status = options_parse(tables, argc, argv, &job.operands, &given, &err);
    if (status == 0 && tool->verbs && !wants_help && !wants_version)
        status = choose_verb(&chosen, &given, &err);
    free(given.items);
    interrupts_init(!chosen.needs_whole_input);
    choose_output();
    job.writes_text = tool->writes_text && format == NOT_FOUND;
    if (status == 0 && wants_help)
        print_help(tool);
    else if (status == 0 && wants_version)
        printf("%s (vitals) %s\n", tool->name, VERSION);
    else if (status == 0)
        status = run(&chosen, &err);

    const struct input *last = job.in ? reader_input(job.in) : NULL;
    bool read_a_file = job.has_read_a_file || (last && !last->live);
    reader_free(job.in);
    note_sum_up();
    console_clear_progress();
    if (status < 0)
        status = report(tool, &err);
    sink_free(job.output_filter);
    writer_free(job.out);
    options_free(tables);
    free(job.operands.items);
    if (status != 0 || read_a_file)
        interrupts_reraise();
    return status ? status : job.status;
}

void job_is_a_listing(struct job *listing)
{
    listing->writing.table.fitted = true;
    if (format == NOT_FOUND)
        listing->writing.format = FORMAT_TABLE;
}

const char *job_take_operand(struct job *given)
{
    return list_take_first(&given->operands);
}

int job_pump(struct job *pumped, struct sink *stage, struct error *err)
{
    int status = stage ? pump(pumped->in, stage, pumped->out, err) : -1;
    sink_free(stage);
    return status;
}
