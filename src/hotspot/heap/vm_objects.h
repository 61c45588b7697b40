/* A vm's objects behind the model's interface. What it gives follows the rules of object.h. */
#pragma once

#include "hotspot/threads/virtual_threads.h"
#include "model/objects.h"

struct vm_objects {
    struct objects objects;
    struct vm *vm;
    struct virtual_states states;
};

static inline struct vm *objects_vm(struct objects *objects) {
    return ((struct vm_objects *)objects)->vm;
}

/* It serves under one pause, and needs no closing. */
struct vm_objects vm_objects_of(struct vm *vm);
