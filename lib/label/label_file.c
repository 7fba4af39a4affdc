#include "label/label_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/note.h"
#include "io/output.h"
#include "label/label_layout.h"
#include "label/label_lock.h"
#include "stream/reader.h"

struct loader {
    struct sink sink;
    struct label_file *file;
    struct names columns;
    size_t headers;
};

static void keep_row(struct label_file *file, const struct row *row)
{
    RESERVE(file->rows, file->capacity, file->count + 1);
    file->rows[file->count++] = row_clone(row);
}

static int load_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    (void)err;
    struct loader *loader = (struct loader *)sink;
    loader->headers++;
    for (size_t i = 0; i < schema->count; i++)
        names_add(&loader->columns, schema->columns[i].name);
    return 0;
}

static int load_row(struct sink *sink, const struct row *row, struct error *err)
{
    (void)err;
    struct label_file *file = ((struct loader *)sink)->file;
    const char *label = row_label(row, key_slots_of(row->schema).label);
    if (label)
        names_add(&file->classes, label);
    keep_row(file, row);
    return 0;
}

static enum compression compression_of_file(const char *path)
{
    struct input in;
    struct error ignored;
    if (input_open(&in, path, &ignored) < 0)
        return COMPRESSION_NONE;
    enum compression found = input_fill(&in, true, &ignored) == READ_OK
                                 ? decompressor_kind(in.decompressor)
                                 : COMPRESSION_NONE;
    input_close(&in);
    return found;
}

/* The caller holds the lock. Returns 1 if the file had to be rewritten, which ends the lock. */
static int load(struct label_file *file, struct error *err)
{
    static const struct read_options as_text = {.csv.all_text = true};
    const char *path = file->path;
    const struct names *needed = file->needed;
    label_file_close(file);
    *file = (struct label_file){.path = path, .needed = needed, .separator = ',', .line_end = "\n"};
    struct loader loader = {.sink = {.header = load_header, .row = load_row}, .file = file};
    struct stat info;
    bool exists = stat(path, &info) == 0 && info.st_size > 0;
    enum compression packing = exists ? compression_of_file(path) : COMPRESSION_NONE;
    if (packing > COMPRESSION_ZSTD)
        return fail(err, "%s: answers cannot be added to a compressed file; unpack it with %s -d",
                    path, compression_name(packing));
    int status = 0;
    if (exists && !(file->labels = labels_load(path, err)))
        status = -1;
    else if (exists)
        status = read_file_into(path, &as_text, &loader.sink, err);
    for (size_t i = 0; i < needed->count; i++)
        names_add(&loader.columns, needed->items[i]);
    if (status == 0 && (loader.headers != 1 || !label_layout_read(file, &loader.columns)))
        status = label_layout_rewrite(file, &loader.columns, exists, err) < 0 ? -1 : 1;
    names_free(&loader.columns);
    return status;
}

/* Returns the descriptor of label_lock, with the file read as it now is. */
static int lock_and_load(struct label_file *file, struct error *err)
{
    for (int rewrites = 0; rewrites < 2; rewrites++) {
        int fd = label_lock(file->path, err);
        if (fd < 0)
            return -1;
        /* What is odd about the file has been said when it was first read. */
        bool is_known = file->labels != NULL;
        if (is_known)
            note_mute(true);
        int status = load(file, err);
        if (is_known)
            note_mute(false);
        if (status == 0)
            return fd;
        close(fd);
        if (status < 0)
            return -1;
    }
    return fail(err, "%s: its header cannot take answers; give its columns plain names",
                file->path);
}

int label_file_reload(struct label_file *file, struct error *err)
{
    int fd = lock_and_load(file, err);
    if (fd >= 0)
        close(fd);
    return fd < 0 ? -1 : 0;
}

int label_file_open(struct label_file *file, const char *path, const struct names *needed,
                    struct error *err)
{
    *file = (struct label_file){.path = path, .needed = needed};
    struct stat info;
    if (stat(path, &info) == 0 && (!S_ISREG(info.st_mode) || access(path, W_OK) < 0))
        return fail(err, "%s: not a file that can be added to; name another", path);
    return label_file_reload(file, err);
}

void label_file_close(struct label_file *file)
{
    for (size_t i = 0; i < file->count; i++)
        row_free(file->rows[i]);
    free(file->rows);
    labels_free(file->labels);
    names_free(&file->classes);
    names_free(&file->columns);
}

const char *label_file_value(const struct label_file *file, const struct row *row, const char *key)
{
    const char *value = row_key(row, key);
    size_t place = names_find(labels_keys(file->labels), key);
    if (place == NOT_FOUND)
        return value;
    struct scope span = scope_of(row);
    const char **values = NEW(const char *, labels_keys(file->labels)->count);
    values[place] = value;
    labels_look_up(file->labels, span.node, span.job, span.start, span.end, values);
    value = values[place];
    free(values);
    return value;
}

static const char *label_over(const struct row *row, const struct scope *span)
{
    struct key_slots keys = key_slots_of(row->schema);
    struct scope own = scope_of_label(row, keys);
    return scope_overlaps(&own, span) ? row_label(row, keys.label) : NULL;
}

const char *label_file_overlap(const struct label_file *file, const struct scope *span)
{
    const char *label = NULL;
    for (size_t i = file->count; i-- > 0 && !label;)
        label = label_over(file->rows[i], span);
    return label;
}

/* Returns whether any of the span is left. */
static bool trim_to_unlabelled(const struct label_file *file, struct scope *span)
{
    for (size_t i = 0; i < file->count;) {
        const struct row *row = file->rows[i++];
        if (!label_over(row, span))
            continue;
        struct scope labelled = scope_of_label(row, key_slots_of(row->schema));
        if (labelled.start > span->start)
            span->end = labelled.start;
        else if (labelled.end < span->end)
            span->start = labelled.end;
        else
            return false;
        i = 0;
    }
    return true;
}

/* Returns an answer's value for a column. The last row that covers an instant gives all of its
 * keys, so an answer must repeat keys such as the run. */
static struct field answer_field(const struct label_file *file, const struct row *query,
                                 const struct scope *span, const char *column)
{
    bool instant = span->start == span->end;
    if (strcmp(column, "time") == 0)
        return (struct field){NULL, instant ? span->start : NAN};
    if (strcmp(column, "start") == 0 || strcmp(column, "end") == 0)
        return (struct field){NULL, instant ? NAN : *column == 's' ? span->start : span->end};
    return (struct field){text_or(row_key(query, column), label_file_value(file, query, column)),
                          NAN};
}

static int append(const struct label_file *file, int fd, const struct buf *line, struct error *err)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char last = '\n';
    struct buf bytes = {0};
    if (size > 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n' && last != '\r')
        buf_add_text(&bytes, file->line_end);
    buf_add(&bytes, line->data, line->length);
    errno = ENOSPC; /* a short write means that the disk is full */
    int status = 0;
    if (write(fd, buf_text(&bytes), bytes.length) != (ssize_t)bytes.length || fsync(fd) < 0) {
        status = fail(err, "%s: cannot add to it: %s", file->path, strerror(errno));
        if (ftruncate(fd, size) < 0)
            note("%s: its last line may be cut short", file->path);
    }
    buf_free(&bytes);
    return status;
}

static int add_answer(struct label_file *file, int fd, const struct row *query, const char *label,
                      char **written, struct error *err)
{
    struct scope span = scope_of(query);
    if (strcmp(label, LABEL_SKIP) == 0 &&
        (row_label(query, key_slots_of(query->schema).label) || !trim_to_unlabelled(file, &span)))
        return 0;
    struct schema *schema = label_layout_schema(&file->columns);
    struct field *fields = NEW(struct field, schema->count);
    for (size_t i = 0; i < schema->count; i++)
        fields[i] = answer_field(file, query, &span, schema->columns[i].name);
    fields[key_slots_of(schema).label].text = label;
    struct buf line = {0};
    label_layout_print(file, fields, &line);
    int status = append(file, fd, &line, err);
    if (status == 0)
        *written = mem_strdup(buf_text(&line));
    buf_free(&line);
    free(fields);
    schema_release(schema);
    return status;
}

int label_file_add(struct label_file *file, const struct row *query, const char *label, char **line,
                   struct error *err)
{
    *line = NULL;
    int fd = lock_and_load(file, err);
    if (fd < 0)
        return -1;
    int status = add_answer(file, fd, query, label, line, err);
    close(fd);
    return status;
}

/* Returns where the last copy of a whole line starts, or NULL. */
static char *find_line(char *text, size_t size, const char *line)
{
    size_t length = strlen(line);
    for (size_t end = size; end > length; end--)
        if (strchr("\r\n", text[end - length - 1]) &&
            memcmp(text + end - length, line, length) == 0)
            return text + end - length;
    return NULL;
}

/* If others' answers follow the line, the file is replaced whole, so that a kill loses none. */
static int remove_line(const char *path, int fd, const char *line, struct error *err)
{
    size_t size = (size_t)fmax(0, (double)lseek(fd, 0, SEEK_END)), length = strlen(line);
    char *text = NEW(char, size);
    char *found = pread(fd, text, size, 0) == (ssize_t)size ? find_line(text, size, line) : NULL;
    int status = 0;
    if (!found) {
        status =
            fail(err, "%s: another program has changed it; remove the answer with an editor", path);
    } else if (found + length < text + size) {
        struct buf rest = {0};
        buf_add(&rest, text, (size_t)(found - text));
        buf_add(&rest, found + length, size - length - (size_t)(found - text));
        status = write_whole_file(&rest, path, err);
    } else if (ftruncate(fd, found - text) < 0 || fsync(fd) < 0) {
        status = fail(err, "%s: cannot take the answer back: %s", path, strerror(errno));
    }
    free(text);
    return status;
}

int label_file_undo(struct label_file *file, const char *line, struct error *err)
{
    int fd = label_lock(file->path, err);
    if (fd < 0)
        return -1;
    int status = remove_line(file->path, fd, line, err);
    close(fd);
    return status;
}
