/* Gives a slot to each pair of an item and a device that is in use, so that a node keeps state for
 * those alone. A pair keeps its slot for good. */
#pragma once

#include "signal/device.h"

/* Zeroed means empty. Slot 0 stands for every pair that has none. */
struct device_slots {
    struct slots_of_item {
        enum device_kind kind;
        size_t devices;
        uint32_t *slots;
    } * items;
    size_t item_count, last;
};

/* What one node has in the slots. Zeroed means empty. */
struct slot_states {
    void *items;
    size_t count;
};

/* Gives the item a slot for each of so many devices. */
void device_slots_take(struct device_slots *slots, size_t item, enum device_kind kind,
                       size_t devices);
/* Calls `forget` for each of a node's states of the device. */
void device_slots_forget(const struct device_slots *slots, enum device_kind kind, size_t device,
                         const struct slot_states *states, size_t bytes,
                         void (*forget)(void *state, size_t bytes));
void device_slots_free(struct device_slots *slots);
/* Gives a node a zeroed state of this size in each slot that it lacks. */
void slot_states_grow(struct slot_states *states, const struct device_slots *slots, size_t bytes);

static inline uint32_t device_slot(const struct device_slots *slots, size_t item, size_t device)
{
    return item < slots->item_count && device < slots->items[item].devices
               ? slots->items[item].slots[device]
               : 0;
}
