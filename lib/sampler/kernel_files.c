#include "sampler/kernel_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "text/number.h"

enum { CHUNK_BYTES = 16 << 10 };

char *read_text_file(struct buf *text, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    ssize_t got;
    text->length = 0;
    while ((got = read(fd, buf_room(text, CHUNK_BYTES), CHUNK_BYTES)) > 0)
        text->length += (size_t)got;
    int cause = errno;
    close(fd);
    errno = cause;
    return got < 0 ? NULL : buf_text(text);
}

char *read_proc_file(struct kernel_files *files, const char *name)
{
    char path[PATH_MAX];
    return read_text_file(&files->text, format_path(path, "%s/%s", files->proc, name));
}

char *format_path(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(path, PATH_MAX, format, arguments) >= PATH_MAX)
        *path = '\0';
    va_end(arguments);
    return path;
}

size_t first_words(char *text, char **words, size_t most)
{
    size_t count = 0;
    char *rest;
    while (count < most && (words[count] = strtok_r(count ? NULL : text, " \t\n", &rest)))
        count++;
    return count;
}

uint64_t leading_count(const char *text)
{
    if (!text)
        return MISSING_COUNT;
    text += strspn(text, " \t");
    return is_digit(*text) ? strtoull(text, NULL, 10) : MISSING_COUNT;
}

uint64_t count_after(const char *text, const char *label)
{
    const char *found = text ? strstr(text, label) : NULL;
    return found ? leading_count(found + strlen(label)) : MISSING_COUNT;
}

double leading_number(const char *text)
{
    double value;
    return text && scan_plain_number(text, &value) ? value : NAN;
}

bool matches_any(const char *const *patterns, const char *name)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

glob_t find_paths(const char *directory, const char *pattern)
{
    struct buf full = {0};
    for (; *directory; directory++) {
        if (strchr("*?[{\\", *directory))
            buf_add_char(&full, '\\');
        buf_add_char(&full, *directory);
    }
    buf_add_text(&full, pattern);
    glob_t found = {0};
    glob(buf_text(&full), GLOB_BRACE, NULL, &found);
    buf_free(&full);
    return found;
}
