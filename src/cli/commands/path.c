#include "analysis/heap/root_paths.h"
#include "base/cstring.h"
#include "base/json.h"
#include "evidence/heap.h"
#include "render/json/objects.h"

#include <inttypes.h>
#include <strings.h>

enum {
    DEFAULT_LIMIT = 5,
    SHORTEST_FOLDED_RUN = 4
};

/* Takes "byte[]" and "java/lang/String" as well as the JVM's own "[B" and "java.lang.String". */
static char *class_name_from(const char *given) {
    static const char *const primitives[] = {"Zboolean", "Bbyte", "Cchar",  "Sshort",
                                             "Iint",     "Jlong", "Ffloat", "Ddouble"};
    struct buffer name = {0};
    size_t length = strlen(given);
    for (; length > 2 && strncmp(given + length - 2, "[]", 2) == 0; length -= 2)
        buffer_add_char(&name, '[');
    for (size_t i = 0; i < COUNT_OF(primitives) && name.length; i++) {
        if (strlen(primitives[i]) == length + 1 && strncmp(primitives[i] + 1, given, length) == 0) {
            buffer_add_char(&name, primitives[i][0]);
            return buffer_take_string(&name);
        }
    }
    buffer_printf(&name, name.length ? "L%.*s;" : "%.*s", (int)length, given);
    /* A slash before a digit starts the suffix of a hidden class. */
    for (char *slash = name.data; (slash = strchr(slash, '/')); slash++)
        *slash = slash[1] >= '0' && slash[1] <= '9' ? '/' : '.';
    return buffer_take_string(&name);
}

static struct error *parse_goal(const char *given, struct path_goal *goal) {
    if (given[0] < '0' || given[0] > '9') {
        goal->class_name = class_name_from(given);
        return NULL;
    }
    char *end;
    goal->address = strtoull(given, &end, 16);
    if (strncasecmp(given, "0x", 2) != 0 || *end || !goal->address)
        return error_new(ERROR_USAGE, "\"%s\" is neither an address such as 0x7ff00010 nor the name of a class", given);
    return NULL;
}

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

static void print_text(struct output *output, const struct roots *roots, const struct root_paths *paths,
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

static void print_json(struct output *output, struct vm *vm, const struct roots *roots,
                       const struct root_paths *paths) {
    json_begin_document(output, "jloupe.path");
    json_target(output, vm);
    json_unsigned(output, "found", paths->found);
    json_unsigned(output, "of_subclasses", paths->of_subclasses);
    json_begin_array(output, "paths");
    VECTOR_EACH (path, &paths->paths) {
        json_begin_object(output, NULL);
        json_root(output, roots, path->root);
        json_optional_integer(output, "instances", (int64_t)path->instances, path->instances);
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
    json_end_document(output, vm->warnings);
}

static struct error *find_and_print(struct invocation *invocation, struct path_goal goal, size_t limit) {
    struct heap_target target;
    TRY(open_heap(invocation, invocation->operands[0], &target));
    struct census census;
    struct root_paths paths;
    census_open(&census, target.heap, true, (struct root_options){.skip_untracked = true});
    const struct roots *roots = census_roots(&census);
    struct error *error = root_paths_find(target.heap, roots, goal, limit, &paths);
    census_warn(&census);
    error = error_first(vm_check(target.vm), error);
    if (!error && option_value(invocation, "json"))
        print_json(&invocation->output, target.vm, roots, &paths);
    else if (!error)
        print_text(&invocation->output, roots, &paths, goal, invocation->warnings.is_partial);
    root_paths_free(&paths);
    census_close(&census);
    close_heap(&target);
    return error;
}

static struct error *run(struct invocation *invocation) {
    size_t limit = DEFAULT_LIMIT;
    struct path_goal goal = {.reach = option_value(invocation, "weak") ? REACH_WEAK : REACH_STRONG};
    TRY(option_number(invocation, "limit", 1, &limit));
    TRY(parse_goal(invocation->operands[1], &goal));
    struct error *error = find_and_print(invocation, goal, limit);
    free((char *)goal.class_name);
    return error;
}

const struct command path_command = {
    .name = "path",
    .operands = "TARGET ADDRESS|CLASS",
    .fewest_operands = 2,
    .most_operands = 2,
    .summary = "Show the shortest paths from the GC roots to an object, or to a class's instances",
    .examples = "  jloupe path 4242 'com.example.Session'\n"
                "  jloupe path core.4242 0x7ff00010\n",
    .options =
        {
            {"limit", "N", "how many paths; 5 by default", 'n'},
            {"weak", NULL, "follow soft, weak and phantom references too", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
