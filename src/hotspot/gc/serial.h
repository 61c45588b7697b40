/*
 * CMS has the same young generation as Serial. Under a pause. These are for the hooks of collector.h, and follow its
 * rules.
 */
#pragma once

#include "hotspot/gc/collector.h"

void serial_list_young_spaces(struct vm *vm, heap_space_list *out);
uint64_t serial_old_generation(struct vm *vm);
uint64_t serial_old_reserved_bytes(struct vm *vm);
