/*
 * Reading how a JVM was started and is set up. The caller frees the settings, which hold their snapshot until then. The
 * other texts live as long as the snapshot. What cannot be read is left out with a warning.
 */
#pragma once

#include "hotspot/gc/collector.h"
#include "hotspot/runtime/flags.h"
#include "model/settings.h"

/* Under a pause. All but the properties and the counters. */
void vm_read_settings(struct vm *vm, struct jvm_settings *out);

/* The address of a counter's value; 0 if there is none. Needs no pause. */
uint64_t vm_find_counter(struct vm *vm, const char *name);
/* Masks the secrets in every text among them; see base/secrets.h. Returns whether there were any. Needs no pause. */
bool vm_mask_secrets(struct vm *vm, struct jvm_settings *settings);

/* Needs no pause. May be NULL. */
const char *vm_java_command(struct vm *vm);
/* Both sorted by name. */
void vm_read_properties(struct vm *vm, property_list *out);
void vm_read_counters(struct vm *vm, counter_list *out);
