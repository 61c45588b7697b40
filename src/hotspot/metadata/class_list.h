/* The classes that a JVM has loaded, by the loader that defined them. Array classes are left out. */
#pragma once

#include "classfile/hierarchy.h"
#include "hotspot/metadata/klass.h"

struct class_loader {
    unsigned number;        /* Its place in the list. The bootstrap loader is 0. */
    uint64_t object;        /* 0 for the bootstrap loader. */
    const char *class_name; /* NULL for the bootstrap loader. */
    const char *name;       /* May be NULL. */
    struct class_loader *parent;
    size_t class_count;
};

struct loaded_class {
    struct klass *klass;
    struct class_loader *loader;
    const char *state;  /* "loaded", "linked", "initializing", "initialized" or "failed". */
    const char *source; /* The URL of its jar or folder; may be NULL. */
    bool is_interface, is_hidden;
};

struct class_list {
    VECTOR(struct class_loader *) loaders; /* Parents come first. */
    VECTOR(struct loaded_class) classes;   /* By loader, then by name. */
    bool is_partial;                       /* A class that is not here may yet be loaded. */
};

/* Every loader, and the classes whose names match a shell pattern; all of them if that is NULL. */
void class_list_read(struct vm *vm, const char *pattern, struct class_list *out);
/* Adds every loaded class. */
void class_list_read_hierarchy(struct vm *vm, struct hierarchy *out);
void class_list_free(struct class_list *list);
