#include "stream/foreign_format.h"

#include "base/cstring.h"
#include "base/mem.h"

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define BY_PANDAS(reader)                                                                          \
    "convert it with python3 -c 'import pandas, sys; pandas." reader                               \
    "(sys.argv[1]).to_csv(sys.stdout)' FILE"

int refuse_foreign_format(const struct input *in, struct error *err)
{
    static const struct {
        const char *magic;
        size_t length;
        const char *advice;
    } formats[] = {
        {MAGIC("\x04\x22\x4d\x18"), "LZ4 data; pass it through lz4cat"},
        {MAGIC("\xd0\xcf\x11\xe0"), "a workbook; save it as CSV"},
        {MAGIC("PK\3\4"), "a zip file or a workbook; save it as CSV, or pass it through unzip -p"},
        {MAGIC("PAR1\x15"), "Parquet; " BY_PANDAS("read_parquet")},
        {MAGIC("ARROW1\0"), "Arrow or Feather; " BY_PANDAS("read_feather")},
        {MAGIC("\x89HDF"), "HDF5; if pandas wrote it, " BY_PANDAS("read_hdf") "; else see h5dump"},
        {MAGIC("SQLite format 3"),
         "an SQLite database; convert it with sqlite3 -csv -header FILE 'select * from TABLE'"},
        {MAGIC("RRD\0"),
         "a round-robin database; export it with rrdtool fetch FILE AVERAGE, as CSV"},
        {MAGIC("\xef\xbe\xed\xfe"), "atop's raw log; convert it with atop -r FILE -P ALL"},
        {MAGIC("\0\0\0\x84\x50\x05\x26"),
         "an archive of PCP; convert it with pmrep -a FILE -o csv METRIC..."},
        {MAGIC("\0\0\3\x28\x50\x05\x26"),
         "an archive of PCP; convert it with pmrep -a FILE -o csv METRIC..."},
        {MAGIC("LPKSHHRH"),
         "systemd's journal; give tsevents the output of journalctl -o json --file FILE"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (input_available(in) >= formats[i].length &&
            memcmp(input_bytes(in), formats[i].magic, formats[i].length) == 0)
            return fail(err, "%s: this is %s", in->name, formats[i].advice);
    return 0;
}

#define D "[0-9]"
#define CLOCK D D ":" D D ":" D D
#define EVENTS ", which holds events and no samples; read it with tsevents"

int refuse_foreign_text(const struct input *in, const struct line *first, struct error *err)
{
    enum { LONGEST_START = 512 };
    static const struct {
        const char *pattern, *advice;
    } formats[] = {
        {"top - " CLOCK " up *", "the output of top -b, which has no dates; record with pidstat -h "
                                 "-urd 1 and sar -A 1, or with atop -P ALL 1"},
        {"disk- -*reads-*", "the output of vmstat -d; record with iostat -xt 1"},
        {"{\"sysstat\":*", "sysstat's JSON; give the sa file itself, or the output of sadf -d FILE "
                           "-- -A, or run iostat or mpstat without -o JSON"},
        {"<?xml *", "XML; from sysstat, give the output of sadf -d FILE -- -A"},
        {"{\"fields\":{*\"name\":*",
         "Telegraf's JSON; set data_format = \"influx\" for its output"},
        {"{*\"__REALTIME_TIMESTAMP\"*", "systemd's journal" EVENTS},
        {"\\[" D D D D D D D D D D "\\] [!0-9]*",
         "Nagios's log; read it with tsstates or tsevents"},
        {"\\[*" D "." D D D D D D "\\] *", "the kernel's log" EVENTS},
        {"[A-Z][a-z][a-z] [ 0-3]" D " " CLOCK " [!0-9]* [!0-9]*: *", "a system log" EVENTS},
        {D D D D "-" D D "-" D D "T" CLOCK "* [!0-9]* kernel: *", "a system log" EVENTS},
        {D "*|*|*" D "T" CLOCK "|*|*", "the output of sacct with no header; run it without "
                                       "--noheader, or give its fields with --header FILE"},
        {"  *[a-z].[a-z].[a-z]*  *[a-z].[a-z].[a-z]*",
         "the table of PCP's pmrep, whose names are cut short; run it with -o csv"},
    };
    char *start = mem_text(first->text, min_size(first->length, LONGEST_START));
    size_t i = 0;
    while (i < COUNT_OF(formats) && !glob_matches(formats[i].pattern, start))
        i++;
    free(start);
    return i < COUNT_OF(formats) ? fail(err, "%s: this is %s", in->name, formats[i].advice) : 0;
}
