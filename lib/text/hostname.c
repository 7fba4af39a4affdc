#include "text/hostname.h"

#include <ctype.h>
#include <strings.h>

#include "base/cstring.h"
#include "base/mem.h"
#include "text/number.h"
#include "text/shell_pattern.h"

/* An address has no domain to leave out. */
static size_t short_length(const char *name)
{
    return is_digit(*name) ? strlen(name) : strcspn(name, ".");
}

static size_t length_without_network(const char *name)
{
    size_t length = short_length(name);
    const char *dash = memrchr(name, '-', length);
    bool is_of_network =
        dash && extglob_matches("-@(ib|ib[0-9]|eth|eth[0-9]|opa|mgmt|bmc|ipmi)?(.*)", dash, 0);
    return is_of_network ? (size_t)(dash - name) : length;
}

bool name_one_host(const char *a, const char *b)
{
    size_t left = short_length(a), right = short_length(b);
    if (left == right)
        return strcasecmp(a, b) == 0 || (strncasecmp(a, b, left) == 0 && (!a[left] || !b[left]));
    size_t shorter = min_size(left, right);
    return length_without_network(left > right ? a : b) == shorter &&
           strncasecmp(a, b, shorter) == 0;
}

char *host_key(const char *name)
{
    char *key = mem_text(name, length_without_network(name));
    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return key;
}
