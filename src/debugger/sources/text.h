/* The text of a source file: its lines and its package. Any bytes give some lines, so nothing here fails. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "debugger/sources/source.h"

/* Sets the lines, as javac counts them. What is not UTF-8 becomes U+FFFD. */
void source_split_lines(struct source *source, struct arena *arena, const struct buffer *bytes);

/* Appends the folders of the package that a source declares, each with a slash after it. */
void source_add_package_folders(const struct source *source, struct buffer *out);
