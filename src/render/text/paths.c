#include "analysis/wording.h"
#include "render/heap.h"

#include <inttypes.h>

enum {
    SHORTEST_FOLDED_RUN = 4
};

static bool is_same_step(const struct object_facts *a, const struct object_facts *b) {
    return a->shape == b->shape && a->field && a->field == b->field;
}

static void print_path(struct output *output, const struct roots *roots, const struct root_path *path) {
    struct buffer *text = &output->text;
    const struct object_facts *steps = path->steps.items;
    buffer_add_char(text, '\n');
    output_style(output, STYLE_HEADING);
    if (path->instances)
        buffer_printf(text, "%" PRIu64 " %s from ", path->instances,
                      path->instances == 1 ? "instance," : "instances, such as this one");
    else
        buffer_add_string(text, "From ");
    add_root(text, roots, path->root);
    output_style(output, STYLE_PLAIN);
    buffer_add_char(text, '\n');
    for (size_t i = 0, run; i < path->steps.count; i++) {
        buffer_add_string(text, "  ");
        if (i) {
            add_edge(text, &steps[i]);
            buffer_add_char(text, ' ');
        }
        add_object(text, &steps[i]);
        buffer_add_char(text, '\n');
        for (run = 0; i + run + 2 < path->steps.count && is_same_step(&steps[i], &steps[i + run + 1]);)
            run++;
        if (run >= SHORTEST_FOLDED_RUN) {
            buffer_printf(text, "  (the same %zu more times)\n", run);
            i += run;
        }
        output_flush_if_full(output);
    }
}

void paths_print_text(struct output *output, const struct roots *roots, const struct root_paths *paths,
                      struct path_goal goal, bool is_partial) {
    const char *noun = goal.address ? "referrer" : "instance",
               *strength = goal.reach == REACH_STRONG ? "strongly " : "";
    const char *hedge = is_partial ? " through what can be read; a path may lie in what is missing" : "";
    if (paths->found)
        buffer_printf(&output->text, "%s%" PRIu64 " %s%s %sreachable.\n", roots->is_partial ? "At least " : "",
                      paths->found, noun, paths->found == 1 ? " is" : "s are", strength);
    else
        buffer_printf(&output->text, "%s %sreachable%s.%s\n", goal.address ? "The object is not" : "No instance is",
                      strength, hedge,
                      goal.reach == REACH_STRONG ? " --weak also follows soft, weak and phantom references." : "");
    if (paths->of_subclasses)
        buffer_printf(&output->text,
                      "That leaves out %" PRIu64 " of its subclasses' instances; ask for those by their own names.\n",
                      paths->of_subclasses);
    VECTOR_EACH (path, &paths->paths)
        print_path(output, roots, path);
}
