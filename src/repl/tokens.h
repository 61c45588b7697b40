/* Taking a command line apart. Each take_ function moves `*line` past what it takes, and past the blanks after that. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdbool.h>

#define BLANKS " \t"

const char *trim(struct arena *arena, const char *text);
/* Up to a blank, a parenthesis or a quote. */
const char *take_command_name(struct arena *arena, const char **line);
/* Up to a blank that is outside parentheses, or what stands in double quotes. Empty at the end. */
const char *take_token(struct arena *arena, const char **line);
/* Only if that word comes next. */
bool take_keyword(const char **line, const char *keyword);
/* A whole number from `least` up. `what` names it in the error. */
struct error *take_number(const char **line, const char *what, size_t least, size_t *number) MUST_USE;
/* The same, but `*number` keeps its value at the end of the line, and nothing may follow. */
struct error *read_optional_number(const char *line, const char *what, size_t least, size_t *number) MUST_USE;
struct error *expect_end(const char *line) MUST_USE;
/* The rest of the line, which may have blanks, with or without quotes around it. */
struct error *read_path(struct arena *arena, const char *line, const char **path) MUST_USE;
