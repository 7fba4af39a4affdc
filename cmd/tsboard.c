/* tsboard shows the present verdicts of a fleet, and on a terminal keeps that screen up to date. */
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/cli.h"
#include "report/board.h"

static const char *healthy;

static const struct cli_option options[] = {
    TEXT(0, "healthy", "NAME", &healthy, "the normal class, if the input does not tell"),
    {0},
};

static int draw(struct job *job, const struct board *board, bool is_live, struct error *err)
{
    struct winsize size = {0};
    struct buf *to = writer_plain_text(job->out);
    if (is_live && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        buf_add_text(to, "\033[H\033[J");
    add_board(to, board, size.ws_col, size.ws_row);
    return writer_flush(job->out, err);
}

/* It draws at most once a second, and when the input pauses. */
static int run(struct job *job, struct error *err)
{
    bool has_screen = !job->writing.path && isatty(STDOUT_FILENO), is_live = false;
    struct board board;
    board_init(&board, healthy);
    enum read_status status = READ_OK;
    for (double due = 0; status > READ_END;) {
        status = reader_push(job->in, !has_screen, &board.sink, err);
        if (status != READ_WOULD_BLOCK)
            continue;
        struct pollfd input = {reader_input(job->in)->fd, POLLIN, 0};
        double pause = due - monotonic_seconds();
        if (pause > 0 && poll(&input, 1, (int)ceil(1000 * pause)) > 0)
            continue;
        due = monotonic_seconds() + 1;
        status = draw(job, &board, is_live = true, err) < 0
                     ? READ_FAILED
                     : reader_push(job->in, true, &board.sink, err);
    }
    int result = status == READ_FAILED ? -1 : draw(job, &board, is_live, err);
    board_free(&board);
    return result;
}

static int prepare(struct job *job, struct error *err)
{
    return job->writes_text ? 0 : fail_usage(err, "it writes only text; vote --changes gives rows");
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "tsboard",
        .operands = "[FILE]...",
        .summary = "Show which nodes have which fault now, on one screen.",
        .example = "tscheck store/ | tsboard",
        .options = options,
        .prepare = prepare,
        .run = run,
        .writes_text = true,
    };
    return cli_main(&tool, argc, argv);
}
