/* The files in a kernel/ folder are compiled once for each instruction set. These give each build
 * of a function its own name, and choose among them. */
#pragma once

#include "base/cpu.h"

#if defined(ISA_avx512)
#define THIS_BUILD(name) name##_avx512
#elif defined(ISA_avx2)
#define THIS_BUILD(name) name##_avx2
#elif defined(ISA_scalar)
#define THIS_BUILD(name) name##_scalar
#else
#define THIS_BUILD(name) name##_portable
#endif

/* Ends the declaration of what only kernels use, so that they can call it by its plain name. */
#define PER_ISA(name) __asm__(EXPANDED_TEXT(THIS_BUILD(name)))
#define EXPANDED_TEXT(name) AS_TEXT(name)
#define AS_TEXT(name) #name

/* Follows a function type, to declare every build. */
#define EVERY_BUILD(name) name##_scalar, name##_portable, name##_avx2, name##_avx512

#ifdef __x86_64__
#define BEST_BUILD(name) ((__typeof__(&name##_scalar)[]){EVERY_BUILD(name)}[cpu_level()])
#else
#define BEST_BUILD(name) (cpu_level() == CPU_SCALAR ? name##_scalar : name##_portable)
#endif
