#include "sampler/command.h"

#include <errno.h>
#include <glob.h>
#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/names.h"
#include "base/note.h"
#include "sampler/kernel_files.h"
#include "sampler/pid_files.h"

enum { NOT_EXECUTABLE = 126, NOT_FOUND_STATUS = 127, MOST_PROGRAMS = 1000, MOST_DEPTH = 64 };

static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

struct tally {
    struct names programs;
    double peak_bytes;
    struct buf text;
};

struct inherited_signals inherited_signals(void)
{
    struct inherited_signals signals;
    sigemptyset(&signals.ignored);
    sigprocmask(SIG_BLOCK, NULL, &signals.blocked);
    struct sigaction action;
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&signals.ignored, number);
    return signals;
}

static _Noreturn void become(char *const *argv, const struct inherited_signals *signals, int hidden)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(hidden);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, sigismember(&signals->ignored, number) == 1 ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &signals->blocked, NULL);
    execvp(argv[0], argv);
    int cause = errno;
    note("%s: cannot run: %s", argv[0], strerror(cause));
    _exit(cause == ENOENT ? NOT_FOUND_STATUS : NOT_EXECUTABLE);
}

/* Returns an empty text if the process has gone. */
/* A process that has gone has empty files. */
static char *read_text(struct buf *text, const char *path)
{
    if (!read_text_file(text, path))
        text->length = 0;
    return buf_text(text);
}

/* Returns the bytes that the process and its descendants hold. */
static double visit(struct tally *tally, long pid, int depth)
{
    char path[sizeof "/proc//task/*/children" + 20];
    struct pid_stat stat;
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    if (depth > MOST_DEPTH || !parse_pid_stat(read_text(&tally->text, path), &stat))
        return 0;
    if (tally->programs.count < MOST_PROGRAMS)
        names_add(&tally->programs, stat.command);
    double bytes = stat.resident_pages * (double)sysconf(_SC_PAGESIZE);
    glob_t lists = {0};
    struct buf children = {0};
    snprintf(path, sizeof path, "/proc/%ld/task/*/children", pid);
    for (size_t i = 0, found = glob(path, GLOB_NOSORT, NULL, &lists) == 0;
         found && i < lists.gl_pathc; i++) {
        char *at = read_text(&children, lists.gl_pathv[i]);
        for (long child; (child = strtol(at, &at, 10)) > 0;)
            bytes += visit(tally, child, depth + 1);
    }
    globfree(&lists);
    buf_free(&children);
    return bytes;
}

/* A terminal signals the command itself, as it is in the same group. */
static int await(pid_t child, const sigset_t *taken, struct tally *tally, struct rusage *usage)
{
    int status = 0;
    for (long pause = 10000000; wait4(child, &status, WNOHANG, usage) == 0;
         pause += pause < 500000000 ? pause : 0) {
        siginfo_t sent;
        tally->peak_bytes = fmax(tally->peak_bytes, visit(tally, child, 0));
        int number = sigtimedwait(taken, &sent, &(struct timespec){0, pause});
        if (number > 0 && number != SIGCHLD && sent.si_code != SI_KERNEL)
            kill(child, number);
    }
    return status;
}

static void add_name(struct buf *to, const char *name)
{
    for (; *name; name++)
        buf_add_char(to, (char)(strchr("|/\r\n", *name) ? '_' : *name));
}

static void add_record(struct buf *to, const char *program, int status, double start,
                       const struct tally *tally, const struct rusage *usage)
{
    const struct passwd *user = getpwuid(geteuid());
    struct utsname machine;
    uname(&machine);
    buf_add_text(to, "JobID|JobName|User|State|ExitCode|Start|End|NodeList|AllocCPUS|TotalCPU|"
                     "MaxRSS|Programs\ncommand|");
    add_name(to, basename(program));
    if (user)
        buf_add_format(to, "|%s", user->pw_name);
    else
        buf_add_format(to, "|%u", geteuid());
    double seconds = (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
                     (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e6;
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    buf_add_format(to, "|%s|%d:%d|%.3f|%.3f|%s|%u|0:%.3f|%.0f|",
                   status == 0                                                 ? "COMPLETED"
                   : number == SIGINT || number == SIGTERM || number == SIGHUP ? "CANCELLED"
                                                                               : "FAILED",
                   number ? 0 : WEXITSTATUS(status), number, start, unix_seconds(),
                   machine.nodename, cpu_count(), seconds,
                   fmax(tally->peak_bytes, 1024 * (double)usage->ru_maxrss));
    add_name(to, basename(program));
    for (size_t i = 0; i < tally->programs.count; i++) {
        buf_add_char(to, '/');
        add_name(to, tally->programs.items[i]);
    }
    buf_add_char(to, '\n');
}

int command_run(char *const *argv, const struct inherited_signals *signals, int hidden, int *status,
                struct buf *record, struct error *err)
{
    sigset_t taken;
    sigemptyset(&taken);
    sigaddset(&taken, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        sigaddset(&taken, passed_on[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &taken, NULL);
    double start = unix_seconds();
    pid_t child = fork();
    if (child < 0)
        return fail(err, "%s: cannot run: %s", argv[0], strerror(errno));
    if (child == 0)
        become(argv, signals, hidden);
    struct tally tally = {0};
    struct rusage usage = {0};
    *status = await(child, &taken, &tally, &usage);
    add_record(record, argv[0], *status, start, &tally, &usage);
    names_free(&tally.programs);
    buf_free(&tally.text);
    return 0;
}

void end_as_command(int status)
{
    while (wait(NULL) > 0)
        continue;
    if (!WIFSIGNALED(status))
        exit(WEXITSTATUS(status));
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, WTERMSIG(status));
    /* The command has left its own core, if any. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &own, NULL);
    raise(WTERMSIG(status));
    _exit(128 + WTERMSIG(status));
}
