#include "format/virtual_links.h"

#include <ctype.h>

#include "base/arith.h"
#include "base/cstring.h"

bool is_virtual_link(const char *name)
{
    // clang-format off
    static const char *const patterns[] = {
        "lo", "dummy[0-9]*",
        /* Docker, Podman, LXC, Nomad and systemd-nspawn. */
        "veth*", "docker*", "br-*", "podman[0-9]*", "lxc*", "lxdbr[0-9]*", "incusbr[0-9]*", "nomad",
        "ve-*",
        /* The networks of Kubernetes. */
        "cni*", "cbr[0-9]*", "flannel*", "cali???????????", "cilium_*", "kube-*", "nodelocaldns",
        "weave", "datapath", "antrea-*", "ovn-k8s-*", "ovs-system", "eni???????????",
        "gke???????????", "azv???????????",
        /* Guests. */
        "virbr[0-9]*", "vnet[0-9]*", "tap[0-9a-f]*", "macvtap[0-9]*", "fw[bpl][rn][0-9]*",
        "vboxnet[0-9]*", "vmnet[0-9]*",
        /* Tunnels. */
        "tun[0-9]*", "tunl[0-9]*", "vxlan*", "genev_sys_*"};
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (*patterns[i] == tolower((unsigned char)*name) &&
            fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}
