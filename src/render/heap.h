/* The answers about the heap, as text and as JSON. */
#pragma once

#include "analysis/heap/histogram.h"
#include "analysis/heap/retained.h"
#include "analysis/heap/root_paths.h"
#include "base/output/output.h"

/* `earlier` names the target that the histogram is the growth since, or is NULL. */
void histogram_print_text(struct output *output, const struct jvm_facts *jvm, const struct histogram *histogram,
                          size_t limit, const char *earlier);
void histogram_print_json(struct output *output, const struct jvm_facts *jvm, const struct histogram *histogram,
                          size_t limit, const char *earlier);

struct retained_view {
    const struct retained *retained;
    const struct roots *roots;
    bool shows_objects, shows_classes, shows_loaders;
};

void retained_print_text(struct output *output, const struct retained_view *view);
void retained_print_json(struct output *output, const struct jvm_facts *jvm, const struct retained_view *view);

/* `is_partial` says that paths may lie in what could not be read. */
void paths_print_text(struct output *output, const struct roots *roots, const struct root_paths *paths,
                      struct path_goal goal, bool is_partial);
void paths_print_json(struct output *output, const struct jvm_facts *jvm, const struct roots *roots,
                      const struct root_paths *paths, struct path_goal goal);
