/* A profile in the format of pprof, compressed as its readers expect. */
#pragma once

#include "base/error.h"
#include "model/profile.h"

/* Appends the file. Each row that has time must have its leaf. `comment` may be NULL. */
struct error *pprof_write(const struct profile *profile, const char *comment, struct buffer *out);
