/*
 * Where the blocks of base/memory.h lie. They come from malloc while the budget can spare them, and beyond it from a
 * mapped file on a disk. If neither has room, the process ends with a message before it endangers the JVM.
 *
 * free() takes both kinds, as a program that uses this is linked with --wrap=free. A shared library's free() is not
 * wrapped, so let none free such a block, and resize only with memory_resize(). A thread that fills large blocks must
 * not block SIGPROF or SIGBUS.
 *
 * A forked child allocates from malloc alone. It must not write to older blocks, and may see the parent change them.
 */
#pragma once

/* Call it before a thread starts. Until then, and in the agent, all blocks are malloc's. */
void placement_start(void);
