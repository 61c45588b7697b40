/* The option log, which sends base/log.h to a file. */
#pragma once

#include "base/error.h"

/* While the agent loads. The file stays open for good. Does nothing without the option. */
struct error *log_file_open(void) MUST_USE;
