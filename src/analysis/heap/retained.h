/* What holds the memory: by object, by class and by class loader. Weak, soft and phantom references hold nothing. */
#pragma once

#include "analysis/heap/object_facts.h"
#include "analysis/heap/object_tree.h"

/* The instances of one class that make up much of a retained size. */
struct retained_contents {
    const struct shape *classes[3]; /* Theirs, then what they mostly hold in turn. NULL after the last. */
    uint64_t instances, bytes;
};

struct retained_object {
    struct object_facts facts;
    uint64_t bytes, objects; /* What would be freed with it, itself included. */
    uint32_t depth;          /* 0 for one that only the roots dominate; else it lies under the last of lesser depth. */
    struct holding holding;
    struct retained_contents contents; /* Without a class, unless no part that is listed under it stands out. */
};

struct retained_class {
    const struct shape *shape;
    uint32_t namesakes; /* The classes that it stands for: 1, unless they are merged. */
    uint64_t instances, own_bytes;
    uint64_t bytes;         /* Retained by its instances, each byte counted once. */
    struct holding holding; /* Of the instance that retains most. */
};

/* An object belongs to its class's loader. One of the JDK's classes belongs to the loader of what dominates it. */
struct retained_loader {
    struct object_facts facts; /* Of address 0 for the boot loader. */
    uint64_t bytes, objects;
    struct holding holding;
};

/* One large object, or the smaller ones of one class, that another part dominates. */
struct retained_part {
    struct object_facts facts; /* Of the instance that retains most. */
    uint64_t instances, bytes, objects;
    uint32_t namesakes; /* How many classes of this name its instances have. */
    uint32_t parent;    /* An earlier part's index plus one; 0 for the roots. */
    struct holding holding;
};

/* Each list has the largest first. */
struct retained {
    uint64_t bytes, objects;
    VECTOR(struct retained_object) largest;
    VECTOR(struct retained_class) classes;
    VECTOR(struct retained_loader) loaders;
    VECTOR(struct retained_part) parts;
};

struct retained_limits {
    size_t entries; /* Of the first three lists, not counting the objects shown under others. */
    size_t depth;   /* Of those. */
    size_t parts;
    bool follows_largest;  /* Past that depth, while one part has most of a large object. */
    bool merges_namesakes; /* Classes of one name in several loaders count as one, among the classes and the parts. */
};

struct error *retained_build(struct heap *heap, const struct roots *roots, struct retained_limits limits,
                             struct retained *out);
/* The same for a caller that has the heap's tree already. */
void retained_from_tree(struct heap *heap, const struct object_tree *tree, struct retained_limits limits,
                        struct retained *out);
void retained_free(struct retained *retained);
