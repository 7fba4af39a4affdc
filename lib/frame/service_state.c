#include "frame/service_state.h"

const char *const service_state_names[] = {"OK", "WARNING", "CRITICAL", "UNKNOWN", NULL};
