/* Standard error: messages under the tool's name, and progress if it is a terminal. */
#pragma once

/* Starts showing the library's notes and progress. */
void console_init(const char *tool_name);
void console_say(const char *message);
void console_clear_progress(void);
