/* The heap of some evidence. */
#pragma once

#include "evidence/evidence.h"
#include "model/heap.h"

/*
 * A process is copied first, as by evidence_use_copy(). The caller closes the heap, and on failure there is none. Its
 * shapes and roots stay valid until then, but its objects can be read only until the next reading or evidence_close().
 */
struct error *evidence_open_heap(struct evidence *evidence, struct heap_options options, struct heap **out);

/*
 * One visit of the heap, which is closed afterwards: copy what is needed, or hold heap->memory. It returns false if
 * heap_visit() does, and each call forgets what the one before has seen.
 */
typedef bool heap_survey(void *context, struct heap *heap);

/*
 * Calls `survey` until it has succeeded. A process is not copied for that if its heap can be walked where it is, and
 * mostly not even paused. So without `only_live` it may ask only for the objects' shapes and sizes, and for modules.
 */
struct error *evidence_survey_heap(struct evidence *evidence, bool only_live, heap_survey *survey, void *context);
