/* From source text to tokens, whose text goes into the arena. The source is untrusted. Errors are ERROR_USAGE. */
#pragma once

#include "base/vector.h"
#include "expr/types/arithmetic.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NAME, /* Keywords too. */
    TOKEN_SYMBOL,
    TOKEN_LITERAL,
    TOKEN_ADDRESS,
};

struct token {
    enum token_kind kind;
    uint32_t offset;
    const char *text; /* As it was written. */
    struct expr_value value;
    bool needs_minus; /* 2147483648 and its long sibling. */
};

typedef VECTOR(struct token) token_list;

/* Ends the list with TOKEN_END. On failure, `fault` is an offset into the source. */
struct error *lexer_read(const char *source, struct arena *arena, token_list *out, size_t *fault);
/* Reads the number at `*next`, and moves past it. */
struct error *lexer_read_number(const char **next, struct token *token);

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* Every character beyond ASCII counts as a letter. */
static inline bool is_name_part(char character) {
    return is_digit(character) || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z') || character == '_' ||
           character == '$' || (character & 0x80);
}

/* Its value in any radix up to 16, or else 16. */
static inline int digit_value(char character) {
    int letter = character | 0x20;
    return is_digit(character) ? character - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 16;
}
