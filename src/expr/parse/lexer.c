#include "expr/parse/lexer.h"

#include "base/cstring.h"
#include "base/text.h"
#include "expr/types/value_text.h"

/* Each comes before those that it starts with. */
static const char *const symbols[] = {
    ">>>=", ">>>", "<<=", ">>=", "->", "::", "++", "--", "&&", "||", "==", "!=", "<=", ">=", "+=", "-=",
    "*=",   "/=",  "%=",  "&=",  "|=", "^=", "<<", ">>", "(",  ")",  "[",  "]",  "{",  "}",  ",",  ".",
    "=",    "<",   ">",   "!",   "~",  "?",  ":",  "+",  "-",  "*",  "/",  "%",  "&",  "|",  "^",  ";",
};

static struct error *read_escape(const char **next, struct buffer *out) {
    static const char letters[] = "btnfrs\"'\\", meanings[] = "\b\t\n\f\r \"'\\";
    const char *at = *next + 1;
    const char *letter = *at ? strchr(letters, *at) : NULL;
    uint32_t unit = 0;
    if (letter) {
        unit = (uint8_t)meanings[letter - letters];
        at++;
    } else if (*at == 'u') {
        at += strspn(at, "u");
        for (int i = 0; i < 4; i++, at++) {
            if (digit_value(*at) == 16)
                return error_new(ERROR_USAGE, "\\u needs four hexadecimal digits");
            unit = unit * 16 + digit_value(*at);
        }
    } else if (digit_value(*at) < 8) {
        for (int left = *at <= '3' ? 3 : 2; left && digit_value(*at) < 8; left--)
            unit = unit * 8 + digit_value(*at++);
    } else {
        return error_new(ERROR_USAGE, "Java has no such escape; write \\\\ for a backslash");
    }
    text_add_code_point(out, unit);
    *next = at;
    return NULL;
}

static struct error *read_quoted(const char **next, struct buffer *out) {
    const char *start = (*next)++;
    while (**next != *start) {
        if (!**next || **next == '\n') {
            *next = start;
            return error_new(ERROR_USAGE, "this %c is not closed", *start);
        }
        if (**next == '\\')
            TRY(read_escape(next, out));
        else
            buffer_add_char(out, *(*next)++);
    }
    ++*next;
    return NULL;
}

static struct error *read_text_or_character(const char **next, struct arena *arena, struct token *token) {
    const char *start = *next;
    if (string_starts_with(start, "\"\"\""))
        return error_new(ERROR_USAGE, "text blocks are not supported; use a plain string with \\n");
    struct buffer text = {0};
    struct error *error = read_quoted(next, &text);
    token->kind = TOKEN_LITERAL;
    token->value = text_value_take(arena, &text);
    if (error || *start == '"')
        return error;
    utf16_list units = {0};
    utf16_add_text(&units, token->value.text);
    if (units.count == 1) {
        token->value = integer_value('C', units.items[0]);
    } else {
        *next = start;
        error = error_new(ERROR_USAGE, "a char holds one UTF-16 unit; a string takes double quotes");
    }
    VECTOR_FREE(&units);
    return error;
}

static struct error *read_address(const char **next, struct token *token) {
    const char *at = *next + 1;
    unsigned radix = at[0] == '0' && (at[1] | 0x20) == 'x' ? 16 : 10;
    const char *digits = at += radix == 16 ? 2 : 0;
    uint64_t number = 0;
    bool overflows = false;
    for (; (unsigned)digit_value(*at) < radix; at++)
        overflows |=
            __builtin_mul_overflow(number, radix, &number) || __builtin_add_overflow(number, digit_value(*at), &number);
    if (at == digits || overflows || is_name_part(*at))
        return error_new(ERROR_USAGE, "@ takes the number that an object prints with, such as @0x7ff0c8 or @412");
    token->kind = TOKEN_ADDRESS;
    token->value = object_value(number);
    *next = at;
    return NULL;
}

static struct error *read_token(const char **next, struct arena *arena, struct token *token) {
    const char *at = *next;
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return lexer_read_number(next, token);
    if (*at == '"' || *at == '\'')
        return read_text_or_character(next, arena, token);
    if (*at == '@')
        return read_address(next, token);
    if (is_name_part(*at)) {
        token->kind = TOKEN_NAME;
        while (is_name_part(**next))
            ++*next;
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (string_starts_with(at, symbols[i])) {
            token->kind = TOKEN_SYMBOL;
            *next += strlen(symbols[i]);
            return NULL;
        }
    }
    return error_new(ERROR_USAGE, "this character has no meaning in Java");
}

static const char *skip_blanks_and_comments(const char *next) {
    for (;;) {
        next += strspn(next, " \t\r\n\f");
        const char *end = string_starts_with(next, "/*") ? strstr(next + 2, "*/") : NULL;
        if (end)
            next = end + 2;
        else if (string_starts_with(next, "//"))
            next += strcspn(next, "\n");
        else
            return next;
    }
}

static void recognize_named_literal(struct token *token) {
    bool is_true = string_equals(token->text, "true"), is_null = string_equals(token->text, "null");
    if (is_true || is_null || string_equals(token->text, "false")) {
        token->kind = TOKEN_LITERAL;
        token->value = is_null ? object_value(0) : integer_value('Z', is_true);
    }
}

struct error *lexer_read(const char *source, struct arena *arena, token_list *out, size_t *fault) {
    for (const char *next = source;;) {
        next = skip_blanks_and_comments(next);
        struct token token = {.offset = next - source};
        struct error *error = *next ? read_token(&next, arena, &token) : NULL;
        if (error) {
            *fault = next - source;
            return error;
        }
        token.text = arena_copy_text(arena, source + token.offset, next - source - token.offset);
        recognize_named_literal(&token);
        VECTOR_PUSH(out, token);
        if (token.kind == TOKEN_END)
            return NULL;
    }
}
