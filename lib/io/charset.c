/* glibc loads most encodings from modules, which a static tool cannot count on. So iconv is asked
 * only for those that it has built in: UTF-8 and wchar_t. */
#include "io/charset.h"

#include <iconv.h>
#include <pthread.h>

enum { MAX_UTF8_BYTES = 4, MAX_CODE_POINT = 0x10ffff, REPLACEMENT = 0xfffd };

/* Converts one character, and returns the bytes taken. Neither encoding has a shift state, so all
 * threads share the descriptors, which ASCII text never opens. */
static size_t convert(bool to_utf8, const void *in, size_t length, char **out)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static iconv_t descriptors[2];
    size_t left = length, room = MAX_UTF8_BYTES;
    pthread_mutex_lock(&lock);
    if (!descriptors[to_utf8])
        descriptors[to_utf8] =
            to_utf8 ? iconv_open("UTF-8", "WCHAR_T") : iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)descriptors[to_utf8] == -1)
        mem_exhausted();
    iconv(descriptors[to_utf8], (char **)&in, &left, out, &room);
    pthread_mutex_unlock(&lock);
    return length - left;
}

static void add_character(struct buf *to, wchar_t code)
{
    char *out = buf_room(to, MAX_UTF8_BYTES);
    if (code < 0x80)
        *out++ = (char)code;
    else if (convert(true, &code, sizeof code, &out) == 0)
        convert(true, &(wchar_t){REPLACEMENT}, sizeof code, &out);
    to->length = (size_t)(out - to->data);
}

static wchar_t unit_at(const char *bytes, bool big_endian)
{
    return (unsigned char)bytes[!big_endian] << 8 | (unsigned char)bytes[big_endian];
}

bool starts_as_utf16(const char bytes[2], bool *big_endian)
{
    *big_endian = bytes[0] == '\0' || bytes[0] == '\xfe';
    wchar_t unit = unit_at(bytes, *big_endian);
    return unit == 0xfeff || (unit >= ' ' && unit <= '~');
}

size_t add_utf16_as_utf8(struct buf *to, const char *bytes, size_t length, bool big_endian)
{
    size_t at = 0;
    for (; at + 2 <= length; at += 2) {
        wchar_t code = unit_at(bytes + at, big_endian);
        bool is_high = code >> 10 == 0xd800 >> 10;
        if (is_high && at + 4 > length)
            break;
        if (is_high && unit_at(bytes + at + 2, big_endian) >> 10 == 0xdc00 >> 10)
            code = 0x10000 + (code % 1024 << 10) + unit_at(bytes + (at += 2), big_endian) % 1024;
        add_character(to, code);
    }
    return at;
}

void add_windows_1252_as_utf8(struct buf *to, const char *bytes, size_t length)
{
    static const wchar_t from_128[] = L"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
    for (const unsigned char *at = (const unsigned char *)bytes; length-- > 0; at++)
        add_character(to, *at >> 5 == 4 ? from_128[*at - 128] : *at);
}

size_t utf8_decode_multibyte(const char *bytes, size_t length, wchar_t *code)
{
    char *out = (char *)code;
    size_t taken = convert(false, bytes, min_size(length, MAX_UTF8_BYTES), &out);
    return taken && *code <= MAX_CODE_POINT ? taken : 0;
}
