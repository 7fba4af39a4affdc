/* The signals of the samples in a block of events. */
#pragma once

#include "series/steps/step_event.h"
#include "signal/signals.h"

/* Each sample gets the lane of its event. `offset` is that of the nodes' struct converter_state. */
static inline void signals_of_block(struct signals *signals, const struct converter *converter,
                                    const struct step_block *block, size_t offset)
{
    if (block->events[0]->restarts)
        converter_state_free(event_state(block->events[0], offset));
    signals_start(signals, converter, block->count);
    for (size_t i = 0; i < block->count; i++) {
        const struct step_event *event = block->events[i];
        if (event->row)
            signals_read(signals, i, event_state(event, offset), event->row, event->time,
                         event->spacing);
    }
    signals_compute(signals);
}
