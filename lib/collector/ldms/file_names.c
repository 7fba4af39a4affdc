#include "collector/ldms/file_names.h"

#include <unistd.h>

#include "base/mem.h"
#include "base/text_list.h"

const char *ldms_suffix(const char *path)
{
    const char *slash = strrchr(path, '/');
    return strchrnul(slash ? slash : path, '.');
}

bool is_ldms_companion(const char *path)
{
    const char *suffix = ldms_suffix(path);
    return glob_matches(".HEADER", suffix) || glob_matches(".HEADER.*", suffix) ||
           glob_matches(".KIND", suffix) || glob_matches(".KIND.*", suffix);
}

char *ldms_header_path(const char *path)
{
    const char *suffix = ldms_suffix(path);
    size_t lengths[] = {strlen(suffix), *suffix ? strcspn(suffix + 1, ".") + 1 : 0, 0};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        char *header =
            mem_format("%.*s.HEADER%.*s", (int)(suffix - path), path, (int)lengths[i], suffix);
        if (access(header, F_OK) == 0)
            return header;
        free(header);
    }
    return NULL;
}
