#include "dap/requests/command_line.h"

#include "base/cstring.h"
#include "base/vector.h"

#include <unistd.h>

typedef VECTOR(const char *) word_vector;

static void add_words(word_vector *words, struct debugger_names more) {
    for (size_t i = 0; i < more.count; i++)
        VECTOR_PUSH(words, more.items[i]);
}

static void add_option(word_vector *words, const char *option, const char *value) {
    if (value && *value) {
        VECTOR_PUSH(words, option);
        VECTOR_PUSH(words, value);
    }
}

static const char *default_java(struct dap_call *call) {
    const char *home = getenv("JAVA_HOME");
    const char *java = home ? arena_printf(&call->arena, "%s/bin/java", home) : NULL;
    return java && !access(java, X_OK) ? java : "java";
}

static struct error *build_command(struct dap_call *call, word_vector *words) {
    json_object *arguments = call->arguments;
    struct debugger_names command = dap_texts(call, arguments, "command");
    const char *main_class = dap_text(call, arguments, "mainClass"), *jar = dap_text(call, arguments, "jar");
    const char *java = dap_text(call, arguments, "javaExec");
    add_words(words, command);
    if (!command.count) {
        VECTOR_PUSH(words, java ? java : default_java(call));
        add_words(words, dap_texts(call, arguments, "vmArgs"));
        add_option(words, "-cp", dap_join(call, dap_texts(call, arguments, "classPaths"), ":"));
        add_option(words, "--module-path", dap_join(call, dap_texts(call, arguments, "modulePaths"), ":"));
        add_option(words, "-jar", jar);
        if (main_class && strchr(main_class, '/') && !string_ends_with(main_class, ".java"))
            VECTOR_PUSH(words, "--module");
        if (main_class)
            VECTOR_PUSH(words, main_class);
    }
    add_words(words, dap_texts(call, arguments, "args"));
    VECTOR_PUSH(words, NULL);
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
    word_vector words = {0};
    struct error *error = build_command(call, &words);
    options->command = arena_copy(&call->arena, words.items, words.count * sizeof *words.items);
    VECTOR_FREE(&words);
    return error;
}
