#include "analysis/wording.h"

#include "base/text.h"
#include "render/heap.h"

#include <inttypes.h>

enum {
    SHORTEST_FOLDED_RUN = 4
};

static bool is_same_step(const struct object_facts *a, const struct object_facts *b) {
    return a->shape == b->shape && a->field && a->field == b->field;
}

static void print_heading(struct buffer *text, const struct roots *roots, const struct root_path *path) {
    struct buffer root = {0};
    add_root(&root, roots, path->root);
    if (path->instances) {
        buffer_printf(text, "%" PRIu64 " instance%s with ", path->instances, path->instances == 1 ? "" : "s");
        text_add_size(text, path->bytes);
        if (!strstr(buffer_string(&root), path->holder))
            buffer_printf(text, ", held by %s", path->holder);
    }
    buffer_printf(text, "%s %s",
                  !path->instances       ? "From"
                  : path->instances == 1 ? ", from"
                                         : ", such as this one from",
                  buffer_string(&root));
    buffer_free(&root);
}

static void print_unreached(struct buffer *text, const struct root_paths *paths, enum reach reach, bool is_partial) {
    const char *noun = paths->found ? "more" : "of them";
    if (paths->weakly_held)
        buffer_printf(text, "%" PRIu64 " %s %s held only %s.\n", paths->weakly_held, noun,
                      paths->weakly_held == 1 ? "is" : "are",
                      reach == REACH_STRONG ? "by soft, weak or phantom references, which --weak follows. A collection "
                                              "takes those that no soft reference holds"
                                            : "weakly, by the JVM itself");
    if (paths->garbage && is_partial)
        buffer_printf(text, "%" PRIu64 " %s cannot be reached through what can be read.\n", paths->garbage, noun);
    else if (paths->garbage)
        buffer_printf(text, "%" PRIu64 " %s %s unreachable, and only %s a collection.\n", paths->garbage, noun,
                      paths->garbage == 1 ? "is" : "are", paths->garbage == 1 ? "awaits" : "await");
    else if (!paths->found && !paths->knows_garbage)
        buffer_add_string(text, "Unreachable ones cannot be counted in this heap.\n");
    else if (!paths->found && !paths->weakly_held && !is_partial)
        buffer_add_string(text, "The heap has no unreachable one either.\n");
}

static void print_path(struct output *output, const struct roots *roots, const struct root_path *path) {
    struct buffer *text = &output->text;
    const struct object_facts *steps = path->steps.items;
    buffer_add_char(text, '\n');
    output_style(output, STYLE_HEADING);
    print_heading(text, roots, path);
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
                      goal.address && goal.reach == REACH_STRONG
                          ? " --weak also follows soft, weak and phantom references."
                          : "");
    if (!goal.address)
        print_unreached(&output->text, paths, goal.reach, is_partial);
    if (paths->of_subclasses)
        buffer_printf(&output->text,
                      "That leaves out %" PRIu64 " of its subclasses' instances; ask for those by their own names.\n",
                      paths->of_subclasses);
    VECTOR_EACH (path, &paths->paths)
        print_path(output, roots, path);
    if (paths->holders_left_out)
        buffer_printf(&output->text, "\nThe rest have %" PRIu64 " smaller holder%s; --limit shows more.\n",
                      paths->holders_left_out, paths->holders_left_out == 1 ? "" : "s");
}
