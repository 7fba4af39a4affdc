#include "base/note.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/mem.h"
#include "base/names.h"

enum { DESCRIBED_EVENTS = 3, DESCRIBED_FILES = 3 };

struct reason {
    size_t files;
    uint64_t latest_file; /* a hash of its name */
};

static struct {
    pthread_mutex_t lock;
    struct names texts;
    struct reason *items;
    size_t capacity;
} reasons = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void (*note_listener)(const char *message);
static int mutings;
static bool drops_repeats;
static _Atomic size_t unread;

void note_mute(bool mutes)
{
    mutings += mutes ? 1 : -1;
}

void note_drop_repeats(void)
{
    drops_repeats = true;
}

static bool is_repeat(const char *message)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uint64_t recent[16];
    static size_t count;
    uint64_t hash = hash_text(message);
    bool is_recent = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(recent); i++)
        is_recent |= recent[i] == hash;
    if (!is_recent)
        recent[count++ % COUNT_OF(recent)] = hash;
    pthread_mutex_unlock(&lock);
    return is_recent;
}

void note_set_listener(void (*listener)(const char *message))
{
    note_listener = listener;
}

__attribute__((format(printf, 1, 0))) static void notify_listener(const char *format, va_list args)
{
    char message[1024];
    vsnprintf(message, sizeof message, format, args);
    if (note_listener && !mutings && !(drops_repeats && is_repeat(message)))
        note_listener(message);
}

void note(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    notify_listener(format, args);
    va_end(args);
}

void note_tally(size_t *count, const char *format, ...)
{
    if (++*count > DESCRIBED_EVENTS)
        return;
    va_list args;
    va_start(args, format);
    notify_listener(format, args);
    va_end(args);
}

/* Returns how many files have had the reason, this one included. */
static size_t count_file(const char *file, const char *why)
{
    pthread_mutex_lock(&reasons.lock);
    size_t known = reasons.texts.count, number = names_add(&reasons.texts, why);
    RESERVE(reasons.items, reasons.capacity, number + 1);
    struct reason *reason = &reasons.items[number];
    if (number == known)
        *reason = (struct reason){0};
    reason->files += reason->files == 0 || reason->latest_file != hash_text(file);
    reason->latest_file = hash_text(file);
    size_t files = reason->files;
    pthread_mutex_unlock(&reasons.lock);
    return files;
}

void note_skipped(size_t *count, const char *file, uint64_t line, const char *why)
{
    if (++*count <= DESCRIBED_EVENTS && note_listener && !mutings &&
        count_file(file, why) <= DESCRIBED_FILES)
        note("%s:%llu: skipped: %s", file, (unsigned long long)line, why);
}

void count_unread_lines(size_t count)
{
    unread += mutings ? 0 : count;
}

size_t unread_lines(void)
{
    return unread;
}

void note_sum_up(void)
{
    for (size_t i = 0; i < reasons.texts.count; i++) {
        size_t files = reasons.items[i].files;
        if (files > DESCRIBED_FILES)
            note("in %zu more file%s: skipped: %s", files - DESCRIBED_FILES,
                 plural(files - DESCRIBED_FILES), reasons.texts.items[i]);
    }
    names_free(&reasons.texts);
}

void note_total(size_t count, const char *what)
{
    if (count > DESCRIBED_EVENTS)
        note("%zu %s in all", count, what);
}
