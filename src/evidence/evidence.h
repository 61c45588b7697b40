/*
 * Whatever a TARGET names, opened for reading. This layer decides when a process is paused, copied and watched, so its
 * callers need no pause. Each reading leaves the process running again, also on failure.
 *
 * What a reading gives is the caller's to free. Until then it keeps all that it points to, through later readings and
 * after the evidence is closed. Once it is freed, its reading takes no more memory. Classes and methods of two
 * readings may or may not be the same structs, so compare them by what they say. After a failure nothing of a result
 * may be shown. One thread uses an evidence and its results at a time.
 */
#pragma once

#include "base/error.h"
#include "model/jvm_facts.h"

struct evidence;

/* `sysroot` may be NULL. The name and the warnings must outlive the evidence. On failure `*out` is NULL. */
struct error *evidence_open(const char *name, const char *sysroot, struct warnings *warnings, struct evidence **out);
/* Takes NULL. */
void evidence_close(struct evidence *evidence);
/* Valid until the evidence is closed. Its time and its length of pauses follow each reading. */
const struct jvm_facts *evidence_jvm(const struct evidence *evidence);
/* For what is read after a reading has returned, such as locals: fails if that must not be shown. */
struct error *evidence_check(struct evidence *evidence);
/* Fails for a file that is no core, saying that it does not hold `what`. */
struct error *evidence_expect_jvm(const struct evidence *evidence, const char *what);
/* Whether it is a process that can go on by itself: one that is not stopped by a signal, and not a copy. */
bool evidence_can_run(const struct evidence *evidence);
