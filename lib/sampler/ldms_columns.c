#include "sampler/ldms_columns.h"

#include <errno.h>
#include <stdio.h>

#include "text/number.h"

enum { NAME_BYTES = 128 };

static bool next_count(char **rest, uint64_t *count)
{
    const char *word = strtok_r(NULL, " \t", rest);
    return word && parse_count(word, count);
}

static void take_pair(struct sample *sample, const char *source, const char *name, char **rest)
{
    uint64_t value;
    if (next_count(rest, &value))
        sample_add_count(sample, NULL, name, source, value);
}

static void take_cpu(struct sample *sample, const char *source, const char *core, char **rest)
{
    static const char *const states[] = {"user", "nice",    "sys",   "idle",  "iowait",
                                         "irq",  "softirq", "steal", "guest", "guest_nice"};
    char name[NAME_BYTES];
    uint64_t value;
    snprintf(name, sizeof name, "%scpu_enabled%s", *core ? "per_core_" : "", core);
    sample_add_count(sample, NULL, name, source, 1);
    for (size_t i = 0; i < COUNT_OF(states) && next_count(rest, &value); i++) {
        const char *state = strcmp(states[i], "softirq") == 0 ? "softirqd" : states[i]; /* sic */
        snprintf(name, sizeof name, "per_core_%s%s", state, core);
        sample_add_count(sample, NULL, *core ? name : states[i], source, value);
    }
}

static void take_stat(struct sample *sample, const char *source, const char *name, char **rest)
{
    static const char *const kernel_names[] = {
        "intr", "ctxt", "processes", "procs_running", "procs_blocked", "softirq", NULL};
    static const char *const ldms_names[] = {"hwintr_count",  "context_switches", "processes",
                                             "procs_running", "procs_blocked",    "softirq_count"};
    size_t known = text_index(kernel_names, name);
    if (known != NOT_FOUND)
        take_pair(sample, source, ldms_names[known], rest);
    else if (strncmp(name, "cpu", 3) == 0)
        take_cpu(sample, source, name + 3, rest);
}

static uint64_t count_cores(const char *stat)
{
    uint64_t cores = 0;
    for (; (stat = strstr(stat, "\ncpu")); stat++)
        cores++;
    return cores;
}

int add_ldms_columns(struct sample *sample, struct kernel_files *files, struct error *err)
{
    static const struct {
        const char *file, *source;
        void (*take)(struct sample *sample, const char *source, const char *name, char **rest);
    } sources[] = {{"meminfo", "meminfo", take_pair},
                   {"vmstat", "vmstat", take_pair},
                   {"stat", "procstat", take_stat}};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        char *text = read_proc_file(files, sources[i].file), *lines, *rest;
        if (!text)
            return fail(err, "%s/%s: cannot read: %s; name the proc directory with --proc",
                        files->proc, sources[i].file, strerror(errno));
        if (sources[i].take == take_stat)
            sample_add_count(sample, NULL, "cores_up", sources[i].source, count_cores(text));
        for (char *line = strtok_r(text, "\n", &lines); line; line = strtok_r(NULL, "\n", &lines))
            sources[i].take(sample, sources[i].source, text_or(strtok_r(line, ": \t", &rest), ""),
                            &rest);
    }
    return 0;
}
