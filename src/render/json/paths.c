#include "base/output/json.h"
#include "render/heap.h"
#include "render/json/objects.h"
#include "render/json/target.h"

void paths_print_json(struct output *output, const struct jvm_facts *jvm, const struct roots *roots,
                      const struct root_paths *paths, struct path_goal goal) {
    json_begin_document(output, "jloupe.path");
    json_target(output, jvm);
    json_unsigned(output, "found", paths->found);
    json_unsigned(output, "of_subclasses", paths->of_subclasses);
    json_optional_integer(output, "bytes", (int64_t)paths->bytes, !goal.address);
    json_optional_integer(output, "weakly_held", (int64_t)paths->weakly_held, !goal.address);
    json_optional_integer(output, "unreachable", (int64_t)paths->garbage, paths->knows_garbage);
    json_begin_array(output, "paths");
    VECTOR_EACH (path, &paths->paths) {
        json_begin_object(output, NULL);
        json_root(output, roots, path->root);
        json_optional_integer(output, "instances", (int64_t)path->instances, path->instances);
        json_optional_integer(output, "bytes", (int64_t)path->bytes, path->instances);
        json_string(output, "holder", path->holder);
        json_begin_array(output, "steps");
        VECTOR_EACH (step, &path->steps) {
            json_begin_object(output, NULL);
            json_object_facts(output, step);
            json_end_object(output);
            output_flush_if_full(output);
        }
        json_end_array(output);
        json_end_object(output);
    }
    json_end_array(output);
    json_end_document(output, jvm->warnings);
}
