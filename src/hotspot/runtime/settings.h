/* What `info` and `ps` tell about a JVM, as plain data. */
#pragma once

#include "hotspot/gc/collector.h"
#include "hotspot/runtime/flags.h"

struct property {
    const char *name, *value;
};

struct counter {
    const char *name;
    const char *text; /* NULL for a number. */
    int64_t number;
};

typedef VECTOR(struct property) property_list;
typedef VECTOR(struct counter) counter_list;

struct flag_setting {
    const struct vm_flag *flag;
    struct flag_value value;
};

struct vm_facts {
    const char *command;            /* The main class or jar, and its arguments; may be NULL. */
    VECTOR(const char *) arguments; /* Those of the JVM itself. */
    VECTOR(struct flag_setting) flags;
    property_list properties;
    counter_list counters;
    heap_space_list spaces;
    uint64_t collections;
    bool counts_collections;
};

/* Under a pause. */
void vm_facts_read(struct vm *vm, struct vm_facts *out);
/* All but the properties and the counters. */
void vm_facts_read_settings(struct vm *vm, struct vm_facts *out);
void vm_facts_free(struct vm_facts *facts);

/* Masks the secrets in every text among them; see base/secrets.h. Returns whether there were any. Needs no pause. */
bool vm_facts_mask_secrets(struct vm *vm, struct vm_facts *facts);

/* Needs no pause. May be NULL. */
const char *vm_java_command(struct vm *vm);
/* Both sorted by name. */
void vm_read_properties(struct vm *vm, property_list *out);
void vm_read_counters(struct vm *vm, counter_list *out);
