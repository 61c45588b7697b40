/* What the readers of a process or a core share. The rules are those of evidence.h. */
#pragma once

#include "evidence/kinds.h"
#include "evidence/vm.h"

struct error *evidence_open_vm(const struct evidence *evidence, const char *name, struct vm **out);
/* Closes its target too. Takes NULL. */
void evidence_close_vm(struct vm *vm);
/* A process may have loaded libraries since the reading before. */
void evidence_begin_reading(struct evidence *evidence);
/* Does that, and then vm_pause(). */
struct error *evidence_pause(struct evidence *evidence);
/* Brings the facts up to date after a pause. */
void evidence_note_pause(struct evidence *evidence);
/* The error for a reading that found no thread. */
struct error *evidence_no_threads(const struct evidence *evidence);

/* Their operations. */
__typeof__(evidence_use_copy) jvm_use_copy;
__typeof__(evidence_capture) jvm_capture;
__typeof__(evidence_expect_heap_in) jvm_expect_heap_in;
__typeof__(evidence_read_threads) jvm_read_threads;
__typeof__(evidence_list_own_threads) jvm_list_own_threads;
__typeof__(evidence_account_threads) jvm_account_threads;
__typeof__(evidence_observe) jvm_observe;
__typeof__(evidence_watch) jvm_watch;
__typeof__(evidence_open_heap) jvm_open_heap;
__typeof__(evidence_survey_heap) jvm_survey_heap;
__typeof__(evidence_open_values) jvm_open_values;
__typeof__(evidence_read_values) jvm_read_values;
__typeof__(evidence_list_classes) jvm_list_classes;
__typeof__(evidence_extract_classes) jvm_extract_classes;
__typeof__(evidence_read_settings) jvm_read_settings;
__typeof__(evidence_read_memory_use) jvm_read_memory_use;
__typeof__(evidence_read_past_errors) jvm_read_past_errors;
__typeof__(evidence_read_account) jvm_read_account;
__typeof__(evidence_read_limits) jvm_read_limits;
__typeof__(evidence_read_surroundings) jvm_read_surroundings;
