/* The limits that the manual states. Input past one is refused before memory is set aside. */
#pragma once

enum {
    MAX_COLUMNS = 1000000,
    MAX_FIELD_BYTES = 1 << 20,
    MAX_LINE_BYTES = 64 << 20,
    MAX_FRAME_BYTES = 256 << 20,
    MAX_NESTING = 8,
    MAX_WINDOW = 1000000,
    MAX_SERIES = 1000000,
    MAX_CLASSES = 1000,
    MAX_THREADS = 1024,
    XID_LIMIT = 1024,
};
