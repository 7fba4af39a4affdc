/* The names of the columns that tscheck --detail adds. tscheck(1) says what they hold. */
#pragma once

enum {
    DETAIL_OTHERS,
    DETAIL_EARLY,
    DETAIL_UNCHECKED,
    DETAIL_REPAIR,
    DETAIL_RESUMABLE,
    DETAIL_COLUMNS
};

static const char *const detail_column_names[DETAIL_COLUMNS] = {"others", "early", "unchecked",
                                                                "repair", "resumable"};
