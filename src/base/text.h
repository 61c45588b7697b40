/*
 * Text encodings. Inside jloupe a target's text is a C string in UTF-8, except that U+0000 is the two bytes C0 80 and
 * a lone surrogate is three bytes, as in class files. The escaping functions take that form and any other bytes too.
 */
#pragma once

#include "base/buffer.h"

void text_add_code_point(struct buffer *out, uint32_t code_point);
/* Takes one code point, and moves past it. A malformed byte gives U+FFFD. */
uint32_t text_next_code_point(const char **next, const char *end);
void text_add_latin1(struct buffer *out, const uint8_t *bytes, size_t count);
/* Little-endian code units at any alignment. */
void text_add_utf16(struct buffer *out, const uint8_t *units, size_t count);
/* Joins surrogate pairs; malformed bytes become U+FFFD. */
void text_add_modified_utf8(struct buffer *out, const uint8_t *bytes, size_t size);

/* Safe for a terminal: control, line-separating and direction-changing characters become \n, \t, \uXXXX and so on. */
void text_add_escaped(struct buffer *out, const char *text);
/* A JSON string with its quotes. */
void text_add_json(struct buffer *out, const char *text);

/* Such as "1.5 GiB". */
void text_add_size(struct buffer *text, uint64_t bytes);
