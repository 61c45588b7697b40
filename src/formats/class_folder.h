/* Writing class files into a folder. Their names come from the target, and never lead outside it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "model/class_list.h"

/* Sets each path, and writes the files. Without `force`, nothing is written if any of them exists. */
struct error *class_folder_write(const char *folder, bool force, struct extracted_class *classes, size_t count,
                                 struct arena *arena);
