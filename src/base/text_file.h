/* The bytes of a text file that a user brings, as UTF-8. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/*
 * Converts them in place, and drops a byte order mark. They are UTF-16 if that mark says so, and else left as they are:
 * the functions of text.h show what is not UTF-8 as U+FFFD. `name` is for the message.
 */
struct error *text_file_decode(const char *name, struct buffer *bytes) MUST_USE;
