/* Samples the space and the inodes of the mounted file systems. One that hangs is missing. */
#pragma once

#include "sampler/sample.h"

struct file_systems;

struct file_systems *file_systems_new(const char *proc);
void file_systems_free(struct file_systems *systems);

/* `now` is in seconds. Returns the bytes that all of tmpfs holds. */
double add_file_system_columns(struct sample *sample, struct file_systems *systems, double now);
