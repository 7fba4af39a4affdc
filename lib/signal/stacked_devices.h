/* Tells, by their names, the devices whose traffic is also that of others below them. */
#pragma once

#include <stdbool.h>

/* A partition, or a volume of LVM, RAID, multipath or encryption. */
bool is_stacked_disk(const char *name);

enum link_layer {
    LINK_PLAIN,
    LINK_FABRIC_PORT,
    LINK_OVER_FABRIC, /* IP over InfiniBand */
    LINK_BOND,
    LINK_VLAN,
    LINK_BRIDGE,
    LINK_LAYERS
};

enum link_layer link_layer_of(const char *name);
/* Returns a node's traffic, given the sum of each layer's; NaN is a layer with no value. A log may
 * show any of the layers, so the one with the most stands for those that carry the same. */
double traffic_of_layers(const double sums[LINK_LAYERS]);
