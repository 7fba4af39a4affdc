/* Chooses the instruction set at run time. */
#pragma once

#include "base/error.h"

/* Each level gives the same bits. Portable is the two-lane vector code that any CPU can run. */
/* Threads that write within so many bytes of each other slow each other down. */
enum { CACHE_LINE = 64 };

enum cpu_level { CPU_SCALAR, CPU_PORTABLE, CPU_AVX2, CPU_AVX512 };

extern const char *const cpu_level_names[];

enum cpu_level cpu_best_level(void);
/* Returns the level in use: the best one, unless another was forced. */
enum cpu_level cpu_level(void);
MUST_CHECK int cpu_force_level(const char *name, struct error *err);

/* Returns the number of CPUs that this process may run on. */
unsigned cpu_count(void);
