#include "base/text_file.h"

#include "base/cstring.h"

#include <errno.h>
#include <iconv.h>

#define UTF8_MARK "\xef\xbb\xbf"

static struct error *convert_utf16(const char *name, struct buffer *bytes) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return error_new(ERROR_UNSUPPORTED, "%s is UTF-16, for which this system has no converter; save it as UTF-8",
                         name);
    struct buffer text = {0};
    size_t left = bytes->length, room = left / 2 * 3;
    char *from = bytes->data, *to = buffer_extend(&text, room);
    /* EINVAL is a file that was cut inside its last character. */
    bool is_malformed = iconv(converter, &from, &left, &to, &room) == (size_t)-1 && errno != EINVAL;
    iconv_close(converter);
    size_t converted = bytes->length - left;
    text.length -= room;
    buffer_free(bytes);
    *bytes = text;
    return is_malformed ? error_new(ERROR_CORRUPT, "%s starts as UTF-16, but is not that at byte %zu; save it as UTF-8",
                                    name, converted)
                        : NULL;
}

struct error *text_file_decode(const char *name, struct buffer *bytes) {
    const char *start = buffer_string(bytes);
    if (string_starts_with(start, "\xff\xfe") || string_starts_with(start, "\xfe\xff"))
        return convert_utf16(name, bytes);
    if (string_starts_with(start, UTF8_MARK)) {
        bytes->length -= strlen(UTF8_MARK);
        memmove(bytes->data, start + strlen(UTF8_MARK), bytes->length);
    }
    return NULL;
}
