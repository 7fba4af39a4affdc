#include "history/history_file.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "base/clock.h"

#define STAMP_FORMAT "%Y%m%dT%H%M%SZ"
#define DIGITS_2 "[0-9][0-9]"
#define DIGITS_6 DIGITS_2 DIGITS_2 DIGITS_2

size_t history_file_name_length(const char *file)
{
    return fnmatch("?*-" DIGITS_2 DIGITS_6 "T" DIGITS_6 "Z.zst", file, FNM_PERIOD) == 0
               ? (size_t)(strrchr(file, '-') - file)
               : 0;
}

/* Readers take the last name for the newest file, also after the clock has been set back. */
static char *next_path(const char *folder, const char *name)
{
    time_t second = time(NULL);
    struct tm parts = {0};
    DIR *files = opendir(folder);
    for (const struct dirent *file; files && (file = readdir(files));)
        if (history_file_name_length(file->d_name) == strlen(name) &&
            strncmp(file->d_name, name, strlen(name)) == 0 &&
            strptime(file->d_name + strlen(name) + 1, STAMP_FORMAT, &parts) &&
            timegm(&parts) >= second)
            second = timegm(&parts) + 1;
    if (files)
        closedir(files);
    char stamp[32];
    strftime(stamp, sizeof stamp, STAMP_FORMAT, gmtime_r(&second, &parts));
    return mem_format("%s/%s-%s.zst", folder, name, stamp);
}

/* A row is most like the few before it, so a small window loses little, and saves megabytes. */
static void use_little_memory(ZSTD_CCtx *zstd)
{
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_windowLog, 16);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, 12);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_chainLog, 12);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_strategy, ZSTD_lazy);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, 4);
}

int history_file_open(struct history_file *segment, const char *folder, const char *name,
                      struct error *err)
{
    double now = monotonic_seconds();
    *segment = (struct history_file){.path = next_path(folder, name),
                                     .file.fd = -1,
                                     .totals.is_appended = true,
                                     .opened_at = now,
                                     .synced_at = now};
    if (atomic_file_open(&segment->file, segment->path, err) < 0)
        return -1;
    output_init(&segment->out, segment->file.fd, segment->path, true);
    use_little_memory(segment->out.zstd);
    return 0;
}

int history_file_add(struct history_file *segment, const struct row *row, struct error *err)
{
    if (segment->schema != row->schema &&
        !(segment->schema && schema_equal(segment->schema, row->schema)) &&
        encode_header(&segment->out, &segment->totals, row->schema, false, err) < 0)
        return -1;
    schema_assign(&segment->schema, row->schema);
    segment->is_synced = false;
    return encode_row(&segment->out, &segment->totals, row, false, err);
}

/* The file gets its name only once it has a header, as an empty one would not open. */
static int settle(struct history_file *segment, bool syncs, struct error *err)
{
    if (segment->has_name && !syncs)
        return 0;
    if (!segment->has_name && atomic_file_commit(&segment->file, err) < 0)
        return -1;
    segment->has_name = segment->is_synced = true;
    segment->synced_at = monotonic_seconds();
    return fdatasync(segment->file.fd) == 0
               ? 0
               : fail(err, "%s: cannot write: %s", segment->path, strerror(errno));
}

int history_file_flush(struct history_file *segment, bool syncs, struct error *err)
{
    return output_flush(&segment->out, err) < 0 ? -1 : settle(segment, syncs, err);
}

int history_file_finish(struct history_file *segment, struct error *err)
{
    encode_end(&segment->out.pending, &segment->totals);
    return output_finish(&segment->out, err) < 0 ? -1 : settle(segment, true, err);
}

void history_file_close(struct history_file *segment)
{
    if (!segment->path)
        return;
    output_free(&segment->out);
    atomic_file_close(&segment->file);
    schema_release(segment->schema);
    free(segment->path);
    *segment = (struct history_file){0};
}
