#include "text/conventions.h"

const char *const date_order_names[] = {"dmy", "mdy", NULL};
const char *const decimal_mark_names[] = {"point", "comma", NULL};

struct conventions conventions = {DATES_UNKNOWN, MARK_UNKNOWN};
