#include "series/input/families.h"

#include "text/number.h"

char *log_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *name = mem_strdup(slash && slash[1] ? slash + 1 : path);
    static const char *const packings[] = {".gz", ".zst", ".xz", ".bz2", NULL};
    for (char *dot;
         (dot = strrchr(name, '.')) && dot > name &&
         (!dot[1 + strspn(dot + 1, "0123456789")] || text_index(packings, dot) != NOT_FOUND);)
        *dot = '\0';
    return name;
}

void remove_digits(char *text)
{
    char *to = text;
    for (; *text; text++)
        if (!is_digit(*text))
            *to++ = *text;
    *to = '\0';
}

void name_log(struct log_file *file)
{
    char *name = log_name_of(file->path), *suffix = strchrnul(name, '.');
    remove_digits(suffix);
    free(file->log);
    file->log = mem_format("%s/%s", file->stem, suffix);
    free(name);
}

static bool share_most(const struct names *a, const struct names *b)
{
    size_t shared = 0;
    for (size_t i = 0; i < a->count; i++)
        shared += names_find(b, a->items[i]) != NOT_FOUND;
    return 2 * shared > max_size(a->count, b->count);
}

static size_t family_with(struct families *families, struct names *metrics)
{
    for (size_t i = 0; i < families->count; i++)
        if (share_most(metrics, &families->metrics[i]))
            return i;
    RESIZE(families->metrics, families->count + 1)[families->count] = *metrics;
    *metrics = (struct names){0};
    return families->count++;
}

size_t families_add(struct families *families, const struct log_file *file, struct names *metrics)
{
    size_t known = families->logs.count, number = names_add(&families->logs, file->log);
    RESERVE(families->of_log, families->log_capacity, number + 1);
    if (number == known)
        families->of_log[number] = family_with(families, metrics);
    return families->of_log[number];
}

void families_free(struct families *families)
{
    for (size_t i = 0; i < families->count; i++)
        names_free(&families->metrics[i]);
    free(families->metrics);
    free(families->of_log);
    names_free(&families->logs);
}
