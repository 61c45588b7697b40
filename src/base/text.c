#include "base/text.h"

enum {
    REPLACEMENT = 0xfffd
};

static bool is_high_surrogate(uint32_t unit) {
    return unit >= 0xd800 && unit < 0xdc00;
}

static bool is_low_surrogate(uint32_t unit) {
    return unit >= 0xdc00 && unit < 0xe000;
}

static uint32_t join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

void text_add_code_point(struct buffer *out, uint32_t code_point) {
    if (code_point && code_point < 0x80) {
        buffer_add_char(out, (char)code_point);
        return;
    }
    int length = code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    char *bytes = buffer_extend(out, length);
    for (int i = length - 1; i > 0; i--, code_point >>= 6)
        bytes[i] = (char)(0x80 | (code_point & 0x3f));
    bytes[0] = (char)((0xf00 >> length) | code_point);
}

/* Takes one sequence, or one byte if it is malformed. */
static uint32_t decode_sequence(const uint8_t **next, const uint8_t *end) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *start = (*next)++;
    if (*start < 0x80)
        return *start;
    int length = *start >= 0xf8 ? 0 : *start >= 0xf0 ? 4 : *start >= 0xe0 ? 3 : *start >= 0xc0 ? 2 : 0;
    if (!length || end - start < length)
        return REPLACEMENT;
    uint32_t code_point = *start & (0x7f >> length);
    for (int i = 1; i < length; i++) {
        if ((start[i] & 0xc0) != 0x80)
            return REPLACEMENT;
        code_point = code_point << 6 | (start[i] & 0x3f);
    }
    bool is_modified_nul = length == 2 && code_point == 0;
    if ((code_point < smallest[length] && !is_modified_nul) || code_point > 0x10ffff)
        return REPLACEMENT;
    *next = start + length;
    return code_point;
}

static uint32_t decode(const uint8_t **next, const uint8_t *end) {
    uint32_t first = decode_sequence(next, end);
    const uint8_t *after = *next;
    if (!is_high_surrogate(first) || after == end)
        return first;
    uint32_t second = decode_sequence(&after, end);
    if (!is_low_surrogate(second))
        return first;
    *next = after;
    return join_surrogates(first, second);
}

uint32_t text_next_code_point(const char **next, const char *end) {
    const uint8_t *bytes = (const uint8_t *)*next;
    uint32_t code_point = decode(&bytes, (const uint8_t *)end);
    *next = (const char *)bytes;
    return code_point;
}

void text_add_latin1(struct buffer *out, const uint8_t *bytes, size_t count) {
    size_t plain = 0;
    while (plain < count && bytes[plain] && bytes[plain] < 0x80)
        plain++;
    buffer_append(out, bytes, plain);
    for (size_t i = plain; i < count; i++)
        text_add_code_point(out, bytes[i]);
}

void text_add_utf16(struct buffer *out, const uint8_t *units, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t unit = units[2 * i] | units[2 * i + 1] << 8;
        uint32_t following = i + 1 < count ? units[2 * i + 2] | units[2 * i + 3] << 8 : 0;
        if (is_high_surrogate(unit) && is_low_surrogate(following)) {
            unit = join_surrogates(unit, following);
            i++;
        }
        text_add_code_point(out, unit);
    }
}

void text_add_modified_utf8(struct buffer *out, const uint8_t *bytes, size_t size) {
    for (const uint8_t *end = bytes + size; bytes < end;)
        text_add_code_point(out, decode(&bytes, end));
}

static bool needs_escape(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) ||
           is_high_surrogate(c) || is_low_surrogate(c);
}

static void add_escaping(struct buffer *out, const char *text, bool json) {
    const uint8_t *next = (const uint8_t *)text;
    const uint8_t *end = next + strlen(text);
    while (next < end) {
        const uint8_t *plain = next;
        while (*next >= 0x20 && *next < 0x7f && !(json && (*next == '"' || *next == '\\')))
            next++;
        buffer_append(out, plain, next - plain);
        if (next == end)
            break;
        uint32_t c = decode(&next, end);
        if (c == '"' || c == '\\')
            buffer_printf(out, "\\%c", c);
        else if (c == '\n' || c == '\t' || c == '\r')
            buffer_add_string(out, c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r");
        else if (json && (is_high_surrogate(c) || is_low_surrogate(c)))
            text_add_code_point(out, REPLACEMENT); /* Strict JSON readers refuse a lone surrogate. */
        else if (needs_escape(c))
            buffer_printf(out, "\\u%04x", c);
        else
            text_add_code_point(out, c);
    }
}

void text_add_escaped(struct buffer *out, const char *text) {
    add_escaping(out, text, false);
}

void text_add_json(struct buffer *out, const char *text) {
    buffer_add_char(out, '"');
    add_escaping(out, text, true);
    buffer_add_char(out, '"');
}

void text_add_size(struct buffer *text, uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    buffer_printf(text, "%.*f %s", unit ? 1 : 0, amount, units[unit]);
}
