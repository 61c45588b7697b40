/*
 * Whatever a TARGET names, opened for reading. This layer decides when a process is paused, copied and watched. Each
 * reading leaves the process running again, also on failure, and what it gives is valid until the evidence is closed.
 * One thread uses an evidence at a time.
 */
#pragma once

#include "base/error.h"
#include "model/jvm_facts.h"

struct evidence;

/* `sysroot` may be NULL. The warnings must outlive the evidence. */
struct error *evidence_open(const char *name, const char *sysroot, struct warnings *warnings, struct evidence **out);
/* Takes NULL. */
void evidence_close(struct evidence *evidence);
/* Its time and its length of pauses follow each reading. */
const struct jvm_facts *evidence_jvm(const struct evidence *evidence);
/* For what is read after a reading has returned, such as locals: fails if that must not be shown. */
struct error *evidence_check(struct evidence *evidence);
/* Whether it is a process that can go on by itself: one that is not stopped by a signal, and not a copy. */
bool evidence_can_run(const struct evidence *evidence);
