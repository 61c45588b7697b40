/* The heap of some evidence. */
#pragma once

#include "evidence/evidence.h"
#include "model/heap.h"

/* A process is copied first, as by evidence_use_copy(). Close the heap before the evidence is read again or closed. */
struct error *evidence_open_heap(struct evidence *evidence, struct heap_options options, struct heap **out);

/* One visit of the heap. It returns false if heap_visit() does, and each call forgets what the one before has seen. */
typedef bool heap_survey(void *context, struct heap *heap);

/* Calls `survey` until it has succeeded. A process is not copied for that if its heap can be walked where it is. */
struct error *evidence_survey_heap(struct evidence *evidence, bool only_live, heap_survey *survey, void *context);
