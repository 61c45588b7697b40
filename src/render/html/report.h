/* The parts of the report's data, each as members of an object that is open. report/page/types.js describes them. */
#pragma once

#include "hotspot/runtime/settings.h"
#include "render/why.h"

/* It keeps to about `room` bytes of the page, and says what it leaves out for that. */
void report_add_stacks(struct output *data, struct diagnosis *diagnosis, size_t room);
void report_add_heap(struct output *data, struct diagnosed *diagnosed, bool shows_values);
void report_add_vm(struct output *data, struct vm *vm, const struct vm_facts *facts, bool shows_properties);
