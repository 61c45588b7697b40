#include "evidence/classes.h"
#include "cli/command.h"
#include "formats/class_folder.h"
#include "render/classes.h"

static struct error *extract(struct invocation *invocation, struct evidence *evidence) {
    struct class_list list;
    struct extracted_class *classes;
    struct arena paths = {0};
    struct error *error = evidence_extract_classes(evidence, option_value(invocation, "extract"), &list, &classes);
    size_t count = list.classes.count;
    if (!error)
        error = class_folder_write(option_value(invocation, "output"), option_value(invocation, "force"), classes,
                                   count, &paths);
    if (!error)
        extracted_classes_warn(&invocation->warnings, classes, count);
    if (!error && option_value(invocation, "json"))
        classes_print_json(&invocation->output, evidence_jvm(evidence), &list, false, classes);
    else if (!error)
        classes_print_paths(&invocation->output, classes, count);
    arena_free(&paths);
    extracted_classes_free(classes, count);
    class_list_free(&list);
    return error;
}

static struct error *show(struct invocation *invocation, struct evidence *evidence) {
    const char *pattern = option_value(invocation, "match");
    bool only_loaders = option_value(invocation, "loaders");
    struct class_list list;
    struct error *error = evidence_list_classes(evidence, pattern, &list);
    if (!error && option_value(invocation, "json"))
        classes_print_json(&invocation->output, evidence_jvm(evidence), &list, only_loaders, NULL);
    else if (!error)
        classes_print_text(&invocation->output, &list, only_loaders, pattern);
    class_list_free(&list);
    return error;
}

static struct error *run(struct invocation *invocation) {
    bool extracts = option_value(invocation, "extract");
    if (extracts && !option_value(invocation, "output"))
        return error_new(ERROR_USAGE, "--extract needs -o DIR");
    if (extracts && (option_value(invocation, "match") || option_value(invocation, "loaders")))
        return error_new(ERROR_USAGE, "--extract cannot go with --match or --loaders");
    if (!extracts && (option_value(invocation, "output") || option_value(invocation, "force")))
        return error_new(ERROR_USAGE, "-o and --force need --extract PATTERN");
    struct evidence *evidence;
    TRY(command_open_evidence(invocation, invocation->operands[0], &evidence));
    struct error *error = (extracts ? extract : show)(invocation, evidence);
    evidence_close(evidence);
    return error;
}

const struct command classes_command = {
    .name = "classes",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .targets = HEAP_TARGETS,
    .summary = "List the loaded classes and their loaders, or rebuild their class files",
    .examples = "  jloupe classes 4242 --match '*.Logger'\n"
                "  jloupe classes core.4242 --extract 'com.shop.*' -o classes\n",
    .options = {{"match", "PATTERN", "list only the classes whose names match; * stands for anything", 0},
                {"loaders", NULL, "list only the loaders", 0},
                {"extract", "PATTERN", "rebuild the class files of the classes whose names match", 0},
                {"output", "DIR", "the folder for the class files", 'o'},
                FORCE_OPTION,
                JSON_OPTION,
                SYSROOT_OPTION},
    .run = run,
};
