/*
 * A vm's heap, whose visits go by the best means that the collector and its state allow. The caller closes the heap,
 * which holds its snapshot until then. What cannot be read is left out, and heap_conclude() warns of it.
 */
#pragma once

#include "hotspot/heap/heap.h"

/* Under a pause, and for that pause. The collector decides the coverage; a walk that then fails can still change it. */
struct heap *vm_heap_open(struct vm *vm, struct heap_options options);

/* Appends every instance of a class, by its name. */
void census_find_instances(struct vm *vm, const char *class_name, word_list *out);
