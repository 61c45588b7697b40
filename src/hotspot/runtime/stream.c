#include "hotspot/runtime/stream.h"

enum {
    FIRST_CONTINUING_BYTE = 192,
    BITS_PER_BYTE = 6,
    LONGEST_NUMBER = 5
};

uint8_t stream_byte(struct stream *stream) {
    uint8_t byte = 0;
    if (stream->next >= stream->end || !target_read(stream->vm->target, stream->next++, &byte, 1))
        stream->is_broken = true;
    return byte;
}

uint32_t stream_unsigned(struct stream *stream) {
    uint32_t sum = 0;
    for (int i = 0; i < LONGEST_NUMBER; i++) {
        uint32_t byte = stream_byte(stream);
        stream->is_broken |= byte < stream->vm->runtime.unexported.stream_bias;
        sum += (byte - stream->vm->runtime.unexported.stream_bias) << (BITS_PER_BYTE * i);
        if (byte < FIRST_CONTINUING_BYTE)
            break;
    }
    return stream->is_broken ? 0 : sum;
}

int32_t stream_signed(struct stream *stream) {
    uint32_t zigzag = stream_unsigned(stream);
    return (int32_t)((zigzag >> 1) ^ -(zigzag & 1));
}
