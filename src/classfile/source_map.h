/* The source map (JSR 45) in a SourceDebugExtension attribute. The text is untrusted. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

struct source_range {
    int64_t file;
    int64_t source_start;
    int64_t source_count;
    int64_t java_start;
    int64_t java_lines_each;
};

struct source_file {
    int64_t id;
    const char *name;
    const char *path; /* Or NULL. Kotlin gives a class's name here. */
};

struct stratum {
    const char *name;
    VECTOR(struct source_file) files;
    VECTOR(struct source_range) ranges;
};

struct source_map {
    const char *default_stratum;
    VECTOR(struct stratum) strata;
    struct arena arena;
};

/* Free the map whether or not this succeeds. Lines that make no sense are left out. */
bool source_map_parse(struct source_map *map, const char *text);
void source_map_free(struct source_map *map);

/* The stratum of that name, else the map's default one. NULL stands for Java's own. `name` may be NULL. */
const struct stratum *source_map_stratum(const struct source_map *map, const char *name);

/* False if the Java line comes from no line of this stratum. */
bool stratum_line(const struct stratum *stratum, int64_t java_line, int64_t *file, int64_t *line);
