/* The locals that `stack --locals` shows, with their values as text. */
#pragma once

#include "analysis/waits/stack_groups.h"
#include "base/output.h"

struct stack_locals;

/* Under a pause. */
struct stack_locals *stack_locals_open(struct vm *vm, bool as_json);
void stack_locals_close(struct stack_locals *locals);
/* Reads these threads' locals now, so that a process can run on before they are printed. */
void stack_locals_keep(struct stack_locals *locals, const thread_list *threads);
/* Appends those of one frame: lines of text, or members of the frame's JSON object. Take a thread's frames in a row. */
void stack_locals_print(struct stack_locals *locals, const struct java_thread *thread, size_t frame,
                        struct output *output);
