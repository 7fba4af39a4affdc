#include "sampler/pid_files.h"

#include <unistd.h>

#include "format/slurm_cgroup.h"
#include "frame/leaders.h"
#include "sampler/kernel_files.h"
#include "text/escape.h"

enum { PF_KTHREAD = 0x200000 };

/* The command may hold anything, so it ends at the last parenthesis. */
bool parse_pid_stat(char *text, struct pid_stat *stat)
{
    enum {
        STATE,
        PARENT,
        FLAGS = 6,
        FAULTS,
        CHILD_FAULTS,
        USER = 11,
        SYSTEM,
        CHILD_USER,
        CHILD_SYSTEM,
        THREADS = 17,
        START = 19,
        RESIDENT = 21,
        WORDS
    };
    char *open = strchr(text, '('), *close = strrchr(text, ')'), *words[WORDS];
    if (!open || !close || close < open || first_words(close + 1, words, WORDS) < WORDS)
        return false;
    double values[WORDS], ticks = (double)sysconf(_SC_CLK_TCK);
    for (size_t i = 0; i < WORDS; i++)
        values[i] = fmax(leading_number(words[i]), 0);
    *stat = (struct pid_stat){
        .state = *words[STATE],
        .parent = (pid_t)fmin(values[PARENT], INT_MAX),
        /* A process whose first thread has ended shows that thread's state while the others run. */
        .is_zombie = *words[STATE] == 'Z' && values[THREADS] <= 1,
        .is_kernel_thread = (uint64_t)values[FLAGS] & PF_KTHREAD,
        .threads = values[THREADS],
        .resident_pages = values[RESIDENT],
        .start = values[START] / ticks,
        .user_time = values[USER] / ticks,
        .system_time = values[SYSTEM] / ticks,
        .child_user_time = values[CHILD_USER] / ticks,
        .child_system_time = values[CHILD_SYSTEM] / ticks,
        .faults = values[FAULTS],
        .child_faults = values[CHILD_FAULTS]};
    *close = '\0';
    size_t length = strcspn(open + 1, stat->is_kernel_thread ? "/" : "");
    memcpy(stat->command, open + 1, min_size(length, COMMAND_BYTES - 1));
    return true;
}

/* Cuts the path of a job's cgroup after the job's number, and returns that; or returns NULL. */
static const char *cut_at_job(char *path)
{
    size_t digits;
    const char *number = slurm_job_of_cgroup(path, strlen(path), &digits);
    if (number)
        path[(size_t)(number - path) + digits] = '\0';
    return number;
}

/* Where the hierarchies differ, v2's is preferred, then systemd's, then that of memory. */
static int preference_of(const char *controllers)
{
    static const char *const preferred[] = {"memory", "name=systemd", "", NULL};
    size_t place = text_index(preferred, controllers);
    return place == NOT_FOUND ? 1 : 2 + (int)place;
}

void parse_pid_cgroup(char *text, struct pid_cgroup *cgroup)
{
    const char *job = NULL, *best = "", *unified = NULL, *blkio = NULL;
    for (int best_preference = 0; text;) {
        char *path = strsep(&text, "\n");
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (!path || *path != '/' || !path[1])
            continue;
        const char *number = cut_at_job(path);
        job = job ? job : number;
        unified = *controllers ? unified : path;
        blkio = same_text(controllers, "blkio") ? path : blkio;
        int preference = number ? INT_MAX : preference_of(controllers);
        if (preference > best_preference) {
            best_preference = preference;
            best = path;
        }
    }
    cgroup->owner.length = cgroup->io_file.length = 0;
    buf_add_text(&cgroup->owner, job ? JOB_PREFIX : "");
    add_as_utf8(&cgroup->owner, text_or(job, best), strlen(text_or(job, best)));
    if (same_text(blkio, best) || same_text(unified, best)) {
        buf_add_text(&cgroup->io_file, same_text(blkio, best) ? "/blkio" : "");
        buf_add_text(&cgroup->io_file, best);
        buf_add_text(&cgroup->io_file,
                     same_text(blkio, best) ? "/blkio.throttle.io_service_bytes" : "/io.stat");
    }
}

double parse_cgroup_io(const char *text)
{
    static const char *const labels[] = {" rbytes=", " wbytes=", " Read ", " Write "};
    double bytes = text ? 0 : NAN;
    for (size_t i = 0; text && i < COUNT_OF(labels); i++)
        for (const char *at = text; (at = strstr(at, labels[i])); at++)
            bytes += count_as_number(count_after(at, labels[i]));
    return bytes;
}
