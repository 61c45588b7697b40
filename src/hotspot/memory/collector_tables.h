/* The mappings that a collector keeps beside the heap: card tables, mark bitmaps, tables of pages and the like. */
#pragma once

#include "base/ranges.h"
#include "hotspot/runtime/vm.h"

/* Appends them, in any order. The heap's own reservation may be among them. Reads that go astray count faults. */
void collector_tables_find(struct vm *vm, range_list *out);
