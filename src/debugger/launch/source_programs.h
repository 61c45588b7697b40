/* Programs that the JVM compiles as it runs them, as with `java Main.java`. */
#pragma once

#include "debugger/debugger.h"

/* At the start of any JVM of ours, before it gets breakpoints. If it runs a source file, that will have its locals. */
void source_program_prepare(struct debugger *debugger);
