/* Finds the time between samples. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A step of more than this many periods, either way, is a jump in time. */
enum { JUMP_PERIODS = 5 };

/* A first step that is longer than this may be a gap. */
static const double longest_first_period = 60;

struct period {
    double seconds; /* the roundest number that the jitter allows; 0 if there was no step */
    bool steady;    /* the steps agree so well that more would not change it */
};

/* Estimates the period from the median step between these times. It sorts them first. */
struct period period_of(double *times, size_t count);
