/* Thread dumps in text. Those of one or more files are a series, of which the other functions read the chosen one. */
#pragma once

#include "evidence/evidence.h"
#include "model/dump_series.h"

/* As evidence_open(). Several names must all be those of thread dumps. */
struct error *evidence_open_series(char *const *names, size_t count, const char *sysroot, struct warnings *warnings,
                                   struct evidence **out);
/* NULL for any other evidence. It lasts until the evidence is closed. */
const struct dump_series *evidence_series(const struct evidence *evidence);
/* At first it is the last. The JVM's facts follow the choice. */
void evidence_choose_dump(struct evidence *evidence, size_t index);
/* Drops the dumps after the first `count`, and chooses the last that is left. */
void evidence_shorten_series(struct evidence *evidence, size_t count);
