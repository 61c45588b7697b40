/* The kinds of file other than cores. */
#pragma once

#include "evidence/kinds.h"

extern const struct file_kind heap_dump_kind, thread_dump_kind;
