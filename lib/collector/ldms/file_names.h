/* How LDMS names its files: SCHEMA[.EPOCH] holds rows, and SCHEMA.HEADER[.EPOCH] and
 * SCHEMA.KIND[.EPOCH] describe them. */
#pragma once

#include <stdbool.h>

/* Returns the path's suffix, from the first dot of its base name on; it is empty if there is none.
 */
const char *ldms_suffix(const char *path);
/* Returns whether this is a HEADER or KIND file. */
bool is_ldms_companion(const char *path);
/* Returns the path of the HEADER file that lies beside a file of rows, or NULL. The caller frees
 * it. */
char *ldms_header_path(const char *path);
