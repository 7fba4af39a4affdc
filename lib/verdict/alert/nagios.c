#include "verdict/alert/nagios.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/note.h"
#include "frame/service_state.h"
#include "text/escape.h"

enum { PATIENCE_MS = 1000 };

static const double most_waited = 5;

/* Nagios has no escapes, so a character that would end a field, a command or the output becomes an
 * underscore. */
static void add_nagios_field(struct buf *to, const char *text)
{
    buf_add_char(to, ';');
    for (; *text; text++)
        buf_add_char(to, (char)((unsigned char)*text < ' ' || strchr(";|", *text) ? '_' : *text));
}

/* Nagios reads a backslash in a check's output as an escape. Its pages and its notification
 * commands may take the rest for markup or for the shell's syntax. */
static void add_nagios_detail(struct buf *to, const char *heading, const char *text)
{
    if (!text)
        return;
    buf_add_text(to, heading);
    size_t from = to->length;
    add_as_utf8(to, text, strlen(text));
    for (char *at = to->data + from; at != to->data + to->length; at++)
        if ((unsigned char)*at < ' ' || strchr("|\\`$&<>\"'\x7f", *at))
            *at = '_';
        else if (*at == ';')
            *at = ',';
}

/* The evidence is cut short if the line would not reach a pipe in one piece. */
static void add_check(const struct series *series, const char *service,
                      const struct evidence *evidence, struct buf *to)
{
    const char *verdict = state_of(series)->verdict;
    struct assessment assessment = state_of(series)->assessment;
    size_t start = to->length;
    buf_add_format(to, "[%lld] PROCESS_SERVICE_CHECK_RESULT", (long long)time(NULL));
    add_nagios_field(to, series->node);
    add_nagios_field(to, service);
    buf_add_format(to, ";%d",
                   (int)(verdict_lacks_data(verdict) ? STATE_UNKNOWN
                                                     : state_of_severity(assessment.severity)));
    add_nagios_field(to, verdict);
    size_t limit = max_size(to->length, start + PIPE_BUF - 1);
    add_nagios_detail(to, ": ", evidence->sentence);
    add_nagios_detail(to, ". Culprit: ", unnamed_culprit(evidence->sentence, evidence->culprit));
    if (assessment.scope && !verdict_lacks_data(verdict))
        buf_add_format(to, ". Scope: %s. Action: %s", scope_names[assessment.scope],
                       text_or(action_names[assessment.action], "none"));
    add_nagios_detail(to, ". Also: ", other_faults(evidence->faults));
    while (limit < to->length && (to->data[limit] & 0xc0) == 0x80)
        limit--;
    to->length = min_size(to->length, limit);
    buf_add_char(to, '\n');
}

/* Writes a line to a pipe that may be full. Returns 0, or the cause of the failure. */
static int write_line(int fd, const struct buf *line, int patience_ms)
{
    for (size_t sent = 0; sent < line->length;) {
        ssize_t written = write(fd, line->data + sent, line->length - sent);
        if (written >= 0)
            sent += (size_t)written;
        else if (errno != EAGAIN && errno != EINTR)
            return errno;
        else if (poll(&(struct pollfd){fd, POLLOUT, 0}, 1, patience_ms) == 0)
            return EAGAIN;
    }
    return 0;
}

/* Nagios recreates its pipe when it restarts, so the pipe is opened for each verdict, and a failure
 * is only a warning. A Nagios that has stopped reading is waited for only once. */
void nagios_send(struct nagios *nagios, const struct series *node, const struct evidence *evidence)
{
    int fd = open(nagios->path, O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC);
    int cause = fd < 0 ? errno : 0;
    if (fd >= 0) {
        struct buf line = {0};
        add_check(node, nagios->service, evidence, &line);
        void (*before)(int) = signal(SIGPIPE, SIG_IGN);
        double start = monotonic_seconds();
        cause = write_line(fd, &line, start < nagios->hurried_until ? 0 : PATIENCE_MS);
        double end = monotonic_seconds();
        /* The waits for a Nagios that reads slowly add up, and are bounded together. */
        nagios->waited = fmax(nagios->waited + (end - start) - (start - nagios->last_sent) / 10, 0);
        nagios->last_sent = end;
        if (cause == EAGAIN || nagios->waited > most_waited)
            nagios->hurried_until = end + most_waited;
        signal(SIGPIPE, before);
        buf_free(&line);
        close(fd);
    }
    if (cause)
        note_tally(&nagios->lost, "%s: cannot %s: %s; a verdict for %s is lost", nagios->path,
                   fd < 0 ? "open" : "write",
                   cause == EAGAIN ? "nothing reads it" : strerror(cause), node->node);
}
