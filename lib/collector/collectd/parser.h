/* The folders that collectd's csv plugin writes: HOST/PLUGIN/TYPE-DATE. */
#pragma once

#include "collector/format.h"

extern const struct collector_format collectd_format, collectd_folder_format;

/* Returns whether the path is a host's folder, or the one above the hosts'. */
bool is_collectd_folder(const char *path);
