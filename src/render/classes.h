/* Loaded classes and their rebuilt files, as text and as JSON. */
#pragma once

#include "base/output/output.h"
#include "model/class_list.h"
#include "model/jvm_facts.h"

void classes_print_text(struct output *output, const struct class_list *list, bool only_loaders, bool is_filtered);
/* `extracted` is NULL, or in step with the list's classes. */
void classes_print_json(struct output *output, const struct jvm_facts *jvm, const struct class_list *list,
                        bool only_loaders, const struct extracted_class *extracted);
void classes_print_paths(struct output *output, const struct extracted_class *classes, size_t count);
