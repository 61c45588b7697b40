/* The classes that a JVM has loaded, by the loader that defined them. Array classes are left out. */
#pragma once

#include "base/buffer.h"
#include "base/shared_arena.h"
#include "base/warnings.h"
#include "model/loaders.h"

struct class_loader {
    unsigned number;        /* Its place in the list. The bootstrap loader is 0. */
    uint64_t object;        /* 0 for the bootstrap loader. */
    const char *class_name; /* NULL for the bootstrap loader. */
    const char *name;       /* May be NULL. */
    struct class_loader *parent;
    size_t class_count;

    /* What tells it from others of its class. Each may be NULL. */
    const char *application;
    const struct klass *example;     /* The first by name of the classes that it defined. */
    const char *source;              /* Of that class. */
    const struct class_loader *twin; /* The first loader of the same class with an example of the same name. */
    enum loader_state state;
};

/* Of a class in a heap dump, which does not tell whether it is an interface either. */
#define CLASS_STATE_UNKNOWN "unknown"

struct loaded_class {
    struct klass *klass;
    struct class_loader *loader;
    const char *state;  /* "loaded", "linked", "initializing", "initialized", "failed" or the above. */
    const char *source; /* The URL of its jar or folder; may be NULL. */
    bool is_interface, is_hidden;
};

struct class_list {
    struct shared_arena *memory;           /* Keeps all that it points to, for as long as it is not freed. */
    VECTOR(struct class_loader *) loaders; /* Parents come first. */
    VECTOR(struct loaded_class) classes;   /* By loader, then by name. */
    bool is_partial;                       /* A class that is not here may yet be loaded. */
};

void class_list_free(struct class_list *list);

/* What a rebuilt class lacks, beyond what no JVM keeps. */
enum class_loss {
    LOST_STACK_MAPS = 1,
    LOST_PATCHED_CONSTANTS = 2,
    LOST_NESTS = 4,
};

enum {
    CLASS_LOSS_KINDS = 3
};

extern const struct described_loss {
    enum class_loss loss;
    const char *name, *explanation;
} class_losses[CLASS_LOSS_KINDS];

struct class_file {
    struct buffer bytes; /* The caller frees them. */
    unsigned losses;
    bool has_computed_stack_maps;
    const char *failure; /* Why there are no bytes, or NULL. */
};

struct extracted_class {
    const struct loaded_class *loaded;
    struct class_file file;
    const char *path; /* Starts with the folder's. NULL if there is no file. */
};

/* Takes NULL. */
void extracted_classes_free(struct extracted_class *classes, size_t count);
/* Says which are not rebuilt, or not whole. */
void extracted_classes_warn(struct warnings *warnings, const struct extracted_class *classes, size_t count);
