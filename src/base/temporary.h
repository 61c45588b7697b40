/* Files for large copies. They have no name, so they vanish however jloupe ends. */
#pragma once

#include "base/error.h"

/* $TMPDIR, or else /var/tmp, as /tmp is often kept in memory. */
const char *temporary_folder(void);
/* `content` completes "room for ..." in the error. */
struct error *temporary_file_create(const char *content, int *descriptor);
