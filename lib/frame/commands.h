/* The column in which tsproc --all lists the commands that run outside jobs, as /sshd/slurmd/. */
#pragma once

#include "base/buf.h"
#include "frame/schema.h"

#define COLUMN_COMMANDS "commands::processes"

/* Returns its slot, even if a join has added another ::SOURCE to its name; or NOT_FOUND. */
size_t commands_slot_of(const struct schema *schema);
/* Adds the command to a list that starts empty, unless it is there. */
void commands_add(struct buf *list, const char *command);
bool commands_have(const char *list, const char *command);
