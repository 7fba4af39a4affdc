#include "series/follow/follow.h"

#include <sys/stat.h>

#include "collector/ldms/file_names.h"
#include "series/follow/ldms_store.h"
#include "series/follow/tail.h"
#include "series/join/join.h"
#include "stream/source_name.h"

static bool is_directory(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

static int find_stems(const struct text_list *places, struct names *stems, struct error *err)
{
    for (size_t i = 0; i < places->count; i++) {
        const char *place = places->items[i];
        if (is_directory(place)) {
            if (store_sources(place, stems, err) < 0)
                return -1;
            continue;
        }
        char *stem = mem_text(place, (size_t)(ldms_suffix(place) - place));
        names_add(stems, stem);
        free(stem);
    }
    return 0;
}

static void drop_empty_sources(struct names *stems)
{
    struct names kept = {0};
    for (size_t i = 0; i < stems->count; i++) {
        char *path = store_newest_file(stems->items[i]);
        struct stat file;
        if (path && stat(path, &file) == 0 && file.st_size > 0)
            names_add(&kept, stems->items[i]);
        free(path);
    }
    names_free(stems);
    *stems = kept;
}

static int name_sources(const struct names *stems, struct names *names, struct error *err)
{
    for (size_t i = 0; i < stems->count; i++) {
        char *name = source_name_of(stems->items[i]);
        bool is_new = names_add(names, name) == i;
        free(name);
        if (!is_new)
            return fail_usage(
                err,
                "%s is a second source of that name; follow each store with a tsjoin of its own",
                stems->items[i]);
    }
    return 0;
}

int follow_and_join(const struct text_list *places, const struct follow_options *following,
                    const struct read_options *options, struct writer *out, struct error *err)
{
    struct names stems = {0}, names = {0};
    int status = find_stems(places, &stems, err);
    if (following->once)
        drop_empty_sources(&stems);
    if (status == 0)
        status = name_sources(&stems, &names, err);
    /* A writer that restarts leaves a broken line, which must not end a watch. */
    struct read_options tolerant = *options;
    tolerant.csv.skip_bad = true;
    struct follower **followers = NEW(struct follower *, stems.count);
    struct sample_reader **readers = NEW(struct sample_reader *, stems.count);
    struct sequencing shared = {0};
    for (size_t i = 0; i < stems.count && status == 0; i++) {
        if (!(followers[i] = follower_start(stems.items[i], following, err))) {
            status = -1;
            break;
        }
        struct source *source =
            source_attach(follower_descriptor(followers[i]), stems.items[i], &tolerant);
        sample_reader_add(readers[i] = sample_reader_new(&shared), reader_of(source, &tolerant));
    }
    /* A source that the user names is waited for. One found in a directory may be of a sampler that
     * stopped long ago. */
    struct join_sources sources = {.readers = readers,
                                   .names = (const char *const *)names.items,
                                   .count = stems.count,
                                   .needed = options->needed};
    for (size_t i = 0; i < places->count; i++)
        sources.may_never_start |= is_directory(places->items[i]);
    if (status == 0 && (status = join_sources(&sources, writer_sink(out), out, err)) == 0)
        join_report(&sources);
    join_sources_free(&sources);
    for (size_t i = 0; i < stems.count; i++) {
        sample_reader_free(readers[i]);
        status = follower_end(followers[i], err) < 0 ? -1 : status;
    }
    sequencing_end(&shared);
    free(followers);
    free(readers);
    names_free(&stems);
    names_free(&names);
    return status;
}
