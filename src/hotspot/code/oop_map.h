/*
 * Where a compiled frame or a stub holds references and saved registers at one pc. Under a pause. The caller frees the
 * map.
 */
#pragma once

#include "hotspot/code/code_cache.h"

enum oop_map_kind {
    SLOT_OOP,
    SLOT_NARROW_OOP,
    SLOT_SAVED_REGISTER,
    SLOT_OTHER
};

/* A register, or a place on the stack. */
struct frame_slot {
    bool is_register;
    uint32_t number; /* HotSpot's number for the register, or bytes from the frame's unextended sp. */
};

struct oop_map_entry {
    enum oop_map_kind kind;
    struct frame_slot slot;
    uint32_t saved_register;
};

typedef VECTOR(struct oop_map_entry) oop_map;

/* Appends the entries. False if the blob has no map at that pc, or it cannot be read. */
bool oop_map_read(struct vm *vm, const struct blob *blob, uint64_t pc, oop_map *out);
