#include "signal/device_slots.h"

void device_slots_take(struct device_slots *slots, size_t item, enum device_kind kind,
                       size_t devices)
{
    if (item >= slots->item_count)
        RESIZE(slots->items, item + 1);
    while (item >= slots->item_count)
        slots->items[slots->item_count++] = (struct slots_of_item){0};
    struct slots_of_item *own = &slots->items[item];
    own->kind = kind;
    if (devices > own->devices)
        RESIZE(own->slots, devices);
    while (devices > own->devices)
        own->slots[own->devices++] = (uint32_t)++slots->last;
}

void device_slots_forget(const struct device_slots *slots, enum device_kind kind, size_t device,
                         const struct slot_states *states, size_t bytes,
                         void (*forget)(void *state, size_t bytes))
{
    for (size_t item = 0; item < slots->item_count; item++) {
        size_t slot = slots->items[item].kind == kind ? device_slot(slots, item, device) : 0;
        if (slot > 0 && slot < states->count)
            forget((char *)states->items + slot * bytes, bytes);
    }
}

void device_slots_free(struct device_slots *slots)
{
    for (size_t item = 0; item < slots->item_count; item++)
        free(slots->items[item].slots);
    free(slots->items);
}

void slot_states_grow(struct slot_states *states, const struct device_slots *slots, size_t bytes)
{
    size_t count = slots->last + 1;
    if (count <= states->count)
        return;
    states->items = mem_resize(states->items, count, bytes);
    memset((char *)states->items + states->count * bytes, 0, (count - states->count) * bytes);
    states->count = count;
}
