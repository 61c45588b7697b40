/* Writing class files into a folder. Their names come from the target, and never lead outside it. */
#pragma once

#include "base/error.h"
#include "hotspot/metadata/class_files/class_file.h"
#include "hotspot/metadata/class_list.h"

struct extracted_class {
    const struct loaded_class *loaded;
    struct class_file file;
    const char *path; /* Starts with the folder's. NULL if there is no file. */
};

/* Sets each path, and writes the files. Without `force`, nothing is written if any of them exists. */
struct error *class_folder_write(const char *folder, bool force, struct extracted_class *classes, size_t count,
                                 struct arena *arena);
