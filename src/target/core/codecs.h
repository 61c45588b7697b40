/*
 * The compression libraries behind one interface. Each reads several streams that follow one another. A codec is a
 * constant, and its caller closes the state that it has opened.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct codec_stream {
    const uint8_t *in; /* All of the input that is left. What has been read stays readable. */
    size_t in_left;
    uint8_t *out;
    size_t out_left;
    bool is_between_streams; /* So the input may end here. */
};

struct codec {
    const char *name;
    void *(*open)(void);
    /* Advances the stream. Returns NULL, or what is wrong with the input. */
    const char *(*step)(void *state, struct codec_stream *stream);
    void (*close)(void *state);
};

/* By the first bytes of a file; NULL if it is not compressed in a way that is known here. */
const struct codec *codec_for(const uint8_t *bytes, size_t size);
