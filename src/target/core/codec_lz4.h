/*
 * The lz4 codec. The library drops a block that is cut or damaged, up to 4 MiB of a core; this gives its start. It
 * follows the rules of codecs.h.
 */
#pragma once

#include "target/core/codecs.h"

void *open_lz4(void);
const char *step_lz4(void *state, struct codec_stream *stream);
void close_lz4(void *state);
