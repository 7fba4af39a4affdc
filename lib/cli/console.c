#include "cli/console.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/names.h"
#include "base/note.h"
#include "base/progress.h"
#include "text/escape.h"

static const double quiet_seconds = 1, redraw_seconds = 0.2;

static const char *name;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double next_redraw;
static bool progress_shown;

/* Writes the line with one call, so that the lines of a pipeline's stages do not mix. */
static void show(const char *text, const char *ending)
{
    struct buf line = {0};
    buf_add_text(&line, progress_shown ? "\r\033[K" : "");
    buf_add_text(&line, name);
    buf_add_text(&line, ": ");
    add_printable_text(&line, text);
    buf_add_text(&line, ending);
    fwrite(line.data, 1, line.length, stderr);
    buf_free(&line);
}

void console_say(const char *message)
{
    pthread_mutex_lock(&lock);
    show(message, "\n");
    progress_shown = false;
    pthread_mutex_unlock(&lock);
}

static void show_progress(const char *what, uint64_t done, uint64_t total)
{
    pthread_mutex_lock(&lock);
    if (monotonic_seconds() >= next_redraw) {
        char text[72];
        snprintf(text, sizeof text, "%.50s: %.0f%%", what, 100.0 * (double)done / (double)total);
        progress_shown = true;
        show(text, "\r");
        next_redraw = monotonic_seconds() + redraw_seconds;
    }
    pthread_mutex_unlock(&lock);
}

void console_clear_progress(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

void console_init(const char *tool_name)
{
    name = tool_name;
    note_set_listener(console_say);
    next_redraw = monotonic_seconds() + quiet_seconds;
    if (isatty(STDERR_FILENO) && !same_text(getenv("TERM"), "dumb"))
        progress_set_listener(show_progress);
}
