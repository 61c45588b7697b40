/*
 * What the steps of a salvage share. They read only cores, which need no pause. Made-up memory belongs to the runtime,
 * and the caller frees the lists.
 */
#pragma once

#include "hotspot/metadata/klass.h"
#include "hotspot/salvage/salvage.h"

struct salvage {
    bool is_damaged;
    uint64_t data, data_end; /* Of libjvm, with its vtables. */
    const uint8_t *image;    /* That data as the file has it, relocated. */
    uint64_t heap, heap_end; /* Once it is found. */
    uint8_t *made_up;        /* Memory at an address of its own, for the variables and lists that are made anew. */
    size_t made_up_size;
    word_list objects; /* Whatever starts with a pointer into libjvm's data, as a C++ object with a vtable does. */
    word_list threads;
};

static inline bool salvage_is_in_file(const struct module *libjvm, const Elf64_Phdr *segment) {
    return segment->p_offset <= libjvm->file.size && segment->p_filesz <= libjvm->file.size - segment->p_offset;
}

/* Whether the address is that of a vtable of libjvm with so many methods or more. */
bool salvage_is_vtable(const struct vm *vm, uint64_t address, size_t methods);

void salvage_begin_making_up(struct vm *vm);
/* The address of zeroed, made-up memory; 0 if there is no more. */
uint64_t salvage_allocate(struct vm *vm, size_t size);
void salvage_write(struct vm *vm, uint64_t address, const void *bytes, size_t size);
/* Sets a field of a made-up struct. */
void salvage_set(struct vm *vm, uint64_t base, enum vm_entry entry, uint64_t value);
uint64_t salvage_make_array(struct vm *vm, const word_list *words);
/* Moves a static variable to made-up memory. These two do nothing if this JVM has no such variable. */
void salvage_move_static(struct vm *vm, enum vm_entry entry, uint64_t address);
void salvage_set_static(struct vm *vm, enum vm_entry entry, uint64_t value);
/* The flag steers the readers, but is not shown as one of the JVM's. */
void salvage_set_flag(struct vm *vm, enum xx_flag flag, uint64_t value);

/* Appends the address of each word outside the Java heap whose value is from `low` up to `high`. */
void salvage_search(struct vm *vm, uint64_t low, uint64_t high, word_list *out);
/* The first search: fills salvage->objects, and lists the places that could be the Klass of java.lang.Object. */
void salvage_survey(struct vm *vm, word_list *root_classes);

/* The steps, in their order. Each returns NULL, or what it could not find. */
const char *salvage_classes(struct vm *vm);
const char *salvage_threads(struct vm *vm);
const char *salvage_heap(struct vm *vm);
const char *salvage_tlabs(struct vm *vm);
const char *salvage_code(struct vm *vm);
const char *salvage_handles(struct vm *vm);
