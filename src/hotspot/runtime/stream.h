/*
 * HotSpot's compressed integers, as in line tables, field tables, oop maps and debug data. A stream owns nothing, and
 * needs the pause that its data needs. Past its end it gives 0 and sets `is_broken`.
 */
#pragma once

#include "hotspot/runtime/vm.h"

struct stream {
    struct vm *vm;
    uint64_t next, end;
    bool is_broken; /* Past its end or unreadable; it then gives zeros. */
};

uint8_t stream_byte(struct stream *stream);
uint32_t stream_unsigned(struct stream *stream);
int32_t stream_signed(struct stream *stream);
