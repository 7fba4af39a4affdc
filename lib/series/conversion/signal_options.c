#include "series/conversion/signal_options.h"

#include "base/note.h"

bool advise_on_signals(const struct converter *converter)
{
    const char *option = converter_missing_option(converter);
    if (option)
        note("the log does not give the machine's size, which some signals need; give %s", option);
    if (converter->input_count == 0)
        note("no column is a metric that vitals knows; tssignal --list shows those it does");
    return option || converter->input_count == 0;
}
