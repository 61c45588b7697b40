/*
 * Since JDK-8306441 a JVM writes its heap into NAME.p0, NAME.p1 and so on, and then moves those to the end of NAME, one
 * by one. If it is killed meanwhile, they hold what NAME lacks.
 */
#pragma once

#include "evidence/kinds.h"

/* Replaces the unpacked file by a temporary one that has its parts too. A whole dump, or one without parts, stays. */
struct error *heap_dump_join_parts(struct evidence *evidence);
