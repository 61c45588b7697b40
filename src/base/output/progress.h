/*
 * One progress bar on standard error. It appears only on a terminal, and only once the work has lasted a moment. No
 * call waits for the terminal, so all are safe while a JVM is paused. One thread begins and ends it.
 */
#pragma once

#include <stdint.h>

/* Ends any earlier bar. The label must outlive this one. With a total of 0, only the time taken is shown. */
void progress_begin(const char *label, uint64_t total);
/* From any thread. */
void progress_advance(uint64_t amount);
/* Erases the bar, if there is one. */
void progress_end(void);
