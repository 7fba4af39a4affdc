#include "signal/stacked_devices.h"

#include <math.h>

#include "base/cstring.h"
#include "text/shell_pattern.h"

static bool is_like(const char *name, const char *pattern)
{
    return extglob_matches(pattern, name, FNM_CASEFOLD);
}

bool is_stacked_disk(const char *name)
{
    /* Without -p, old versions of sysstat give numbers: 9 is RAID, and 253 mostly the mapper. */
    if (is_like(name, "dev+([0-9])-+([0-9])"))
        return is_like(name, "dev@(9|253)-*");
    return is_like(
        name, "@(*-*|md[0-9]*|mpath*|drbd[0-9]*|bcache[0-9]*|sd*[0-9]|*vd*[0-9]|*[0-9]p+([0-9]))");
}

enum link_layer link_layer_of(const char *name)
{
    static const char *const patterns[LINK_LAYERS] = {
        [LINK_FABRIC_PORT] =
            "@(mlx[45]_|hfi1_|qib[0-9]|mthca[0-9]|ibp+([0-9])s+([0-9])*[/.][0-9])*",
        [LINK_OVER_FABRIC] = "ib@([0-9]|[opsP][0-9])*([^.])",
        [LINK_BOND] = "@(bond|team)*([^.])",
        [LINK_VLAN] = "@(vlan*|@(e[nmt]|ib|bond|team|p[0-9])*.+([0-9a-f]))",
        [LINK_BRIDGE] = "@(br|vmbr)[0-9]*"};
    for (enum link_layer layer = LINK_FABRIC_PORT; layer < LINK_LAYERS; layer++)
        if (is_like(name, patterns[layer]))
            return layer;
    return LINK_PLAIN;
}

double traffic_of_layers(const double sums[LINK_LAYERS])
{
    double fabric = fmax(sums[LINK_FABRIC_PORT], sums[LINK_OVER_FABRIC]);
    double above = fmax(sums[LINK_BOND], fmax(sums[LINK_VLAN], sums[LINK_BRIDGE]));
    double below = isnan(fabric) ? sums[LINK_PLAIN] : fabric + fmax(sums[LINK_PLAIN], 0);
    return fmax(below, above);
}
