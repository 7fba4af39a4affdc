/* How far long work has come. The program decides whether to show it. */
#pragma once

#include <stdint.h>

void progress_set_listener(void (*listener)(const char *what, uint64_t done, uint64_t total));
/* Any thread may call it. Work of unknown size, with a total of 0, is not told. */
void progress(const char *what, uint64_t done, uint64_t total);
