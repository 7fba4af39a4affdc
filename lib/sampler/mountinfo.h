/* Chooses, from the text of mountinfo, the file systems that can fill up. */
#pragma once

#include "base/names.h"

enum mount_kind {
    MOUNT_DISK,
    MOUNT_TMPFS,
    MOUNT_REMOTE, /* a server or a FUSE daemon answers for it, or its type is not known */
};

struct mount_point {
    const char *path, *device;
    enum mount_kind kind;
    bool is_read_only;
    bool is_mounted_writable; /* so if it is read-only, the kernel has made it so */
};

/* Gives each file system once, the local ones first, and returns their number. Left out
 * are the kernel's own, those of containers and logins, and those of an automounter, which a look
 * would mount or keep mounted. The text is overwritten, and the paths point into it. The caller
 * frees the array. `paths` gets all that a site may expect to be mounted, chosen or not. */
size_t choose_mounts(char *text, struct mount_point **mounts, struct names *paths);
/* Returns the path of the mount with this id, or NULL. The text may be NULL, and is overwritten. */
const char *find_mount(char *text, uint64_t id);
