/* The files of /proc that tsproc --all parses. */
#include "frame/leaders.h"
#include "sampler/mountinfo.h"
#include "sampler/node_columns.h"
#include "sampler/pid_files.h"
#include "support.h"

/* Each parser overwrites its text. */
static char *copy(struct buf *text, const uint8_t *bytes, size_t length)
{
    text->length = 0;
    buf_add(text, bytes, length);
    return buf_text(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct buf text = {0};
    struct pid_stat stat;
    if (parse_pid_stat(copy(&text, bytes, length), &stat))
        REQUIRE(strlen(stat.command) < COMMAND_BYTES && stat.parent >= 0 && stat.user_time >= 0);

    struct pid_cgroup cgroup = {0};
    parse_pid_cgroup(copy(&text, bytes, length), &cgroup);
    const char *owner = buf_text(&cgroup.owner);
    REQUIRE(!*owner || *owner == '/' || job_of_owner(owner));
    REQUIRE(!(parse_cgroup_io(copy(&text, bytes, length)) < 0));
    buf_free(&cgroup.owner);
    buf_free(&cgroup.io_file);

    struct sample sample = {0};
    struct mount_point *mounts;
    struct names paths = {0};
    size_t count = choose_mounts(copy(&text, bytes, length), &mounts, &paths);
    names_free(&paths);
    for (size_t i = 0; i < count; i++)
        sample_add_count(&sample, mounts[i].path, "fs_inodes", "fs", i);
    free(mounts);
    add_disk_columns(&sample, copy(&text, bytes, length));
    add_link_columns(&sample, copy(&text, bytes, length), "/dev/null");
    add_tcp_columns(&sample, copy(&text, bytes, length));
    struct row row;
    REQUIRE(sample_finish(&sample, &row, &(struct error){0}) == 0);
    sample_free(&sample);
    buf_free(&text);
    return 0;
}
