#include "base/mem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { VECTOR_ALIGNMENT = 64 };

static void (*exhaustion_handler)(void);

void mem_set_exhaustion_handler(void (*handler)(void))
{
    exhaustion_handler = handler;
}

void mem_exhausted(void)
{
    if (exhaustion_handler)
        exhaustion_handler();
    abort();
}

static void *checked(void *memory)
{
    if (!memory)
        mem_exhausted();
    return memory;
}

static size_t total_bytes(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        mem_exhausted();
    return bytes ? bytes : 1;
}

void *mem_zeroed(size_t count, size_t size)
{
    return checked(calloc(total_bytes(count, size), 1));
}

void *mem_resize(void *items, size_t count, size_t size)
{
    return checked(realloc(items, total_bytes(count, size)));
}

void *mem_aligned(size_t count, size_t size)
{
    void *memory = NULL;
    if (posix_memalign(&memory, VECTOR_ALIGNMENT, total_bytes(count, size)) != 0)
        mem_exhausted();
    return memory;
}

void *mem_reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = max_size(needed, *capacity * 2);
    return mem_resize(items, *capacity, size);
}

char *mem_text(const char *text, size_t length)
{
    char *copy = mem_resize(NULL, length + 1, 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *mem_strdup(const char *text)
{
    return text ? mem_text(text, strlen(text)) : NULL;
}

char *mem_format(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}
