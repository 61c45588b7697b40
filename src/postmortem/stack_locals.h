/*
 * The locals that `stack --locals` shows, with their values as text. The caller closes the source. A frame's locals are
 * valid until those of another thread are asked for, and one that cannot be read says so.
 */
#pragma once

#include "evidence/evidence.h"
#include "model/values.h"

/* Under the pause in which the threads were read. Those of a file can be asked for as long as no other reading follows.
 */
struct locals_source *stack_locals_open(struct evidence *evidence);
/* Takes NULL. */
void stack_locals_close(struct locals_source *source);
/*
 * Under the same pause: reads the locals of these threads of a process now, so that it can run on before they are asked
 * for. Returns false, having read none, if that would keep it paused for too long.
 */
bool stack_locals_keep(struct locals_source *source, const thread_list *threads);
