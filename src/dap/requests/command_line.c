#include "dap/requests/command_line.h"

#include "base/cstring.h"
#include "base/vector.h"

#include <unistd.h>

typedef VECTOR(const char *) text_list;

static void add_all(text_list *command_line, struct debugger_names more) {
    for (size_t i = 0; i < more.count; i++)
        VECTOR_PUSH(command_line, more.items[i]);
}

static void add_option(text_list *command_line, const char *option, const char *value) {
    if (value && *value) {
        VECTOR_PUSH(command_line, option);
        VECTOR_PUSH(command_line, value);
    }
}

static const char *default_java(struct dap_call *call) {
    const char *home = getenv("JAVA_HOME");
    const char *java = home ? arena_printf(&call->arena, "%s/bin/java", home) : NULL;
    return java && !access(java, X_OK) ? java : "java";
}

static struct error *build_command(struct dap_call *call, text_list *command_line) {
    json_object *arguments = call->arguments;
    struct debugger_names command = dap_texts(call, arguments, "command");
    const char *main_class = dap_text(call, arguments, "mainClass"), *jar = dap_text(call, arguments, "jar");
    const char *java = dap_text(call, arguments, "javaExec");
    add_all(command_line, command);
    if (!command.count) {
        VECTOR_PUSH(command_line, java ? java : default_java(call));
        add_all(command_line, dap_texts(call, arguments, "vmArgs"));
        add_option(command_line, "-cp", dap_join(call, dap_texts(call, arguments, "classPaths"), ":"));
        add_option(command_line, "--module-path", dap_join(call, dap_texts(call, arguments, "modulePaths"), ":"));
        add_option(command_line, "-jar", jar);
        if (main_class && strchr(main_class, '/') && !string_ends_with(main_class, ".java"))
            VECTOR_PUSH(command_line, "--module");
        if (main_class)
            VECTOR_PUSH(command_line, main_class);
    }
    add_all(command_line, dap_texts(call, arguments, "args"));
    VECTOR_PUSH(command_line, NULL);
    TRY(dap_check(call));
    if (!!command.count + !!main_class + !!jar != 1)
        return error_new(ERROR_USAGE, "a launch needs just one of `mainClass`, `jar`, `command` and `core`");
    if (command.count && (java || json_object_object_get(arguments, "vmArgs")))
        return error_new(ERROR_USAGE, "`command` is the whole command line; move `javaExec` and `vmArgs` into it");
    return NULL;
}

static const char *const *build_environment(struct dap_call *call) {
    json_object *variables = dap_object(call, call->arguments, "env");
    if (!variables)
        return NULL;
    const char **changes = arena_allocate(&call->arena, json_object_object_length(variables) + 1, sizeof *changes);
    size_t count = 0;
    for (struct lh_entry *entry = json_object_get_object(variables)->head; entry; entry = entry->next) {
        const char *name = lh_entry_k(entry), *value = dap_text(call, variables, name);
        changes[count++] = value ? arena_printf(&call->arena, "%s=%s", name, value) : name;
    }
    return changes;
}

struct error *dap_read_command_line(struct dap_call *call, struct launch_options *options) {
    options->environment = build_environment(call);
    text_list command_line = {0};
    struct error *error = build_command(call, &command_line);
    options->command = arena_copy(&call->arena, command_line.items, command_line.count * sizeof *command_line.items);
    VECTOR_FREE(&command_line);
    return error;
}
