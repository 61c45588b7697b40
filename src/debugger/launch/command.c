#include "debugger/launch/command.h"

#include "base/cstring.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define AGENT_FILE "libjloupe-agent.so"

static struct error *find_agent(struct arena *arena, const char **found) {
    char folder[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", folder, sizeof folder - 1);
    if (length <= 0)
        return error_from_errno("cannot find the agent, as /proc/self/exe is unreadable");
    folder[length] = '\0';
    folder[path_last_part(folder) - folder] = '\0';
    const char *beside = arena_printf(arena, "%s" AGENT_FILE, folder);
    const char *installed = arena_printf(arena, "%s../lib/jloupe/" AGENT_FILE, folder);
    *found = access(beside, R_OK) ? installed : beside;
    if (access(*found, R_OK))
        return error_new(ERROR_NOT_FOUND, "the agent is neither at %s nor at %s; install jloupe again", beside,
                         installed);
    if (strchr(*found, '='))
        return error_new(ERROR_UNSUPPORTED, "a JVM cannot load %s, as the path has an = in it; move jloupe", *found);
    return NULL;
}

const char *launch_agent_options(const char *argument) {
    static const char *const prefixes[] = {"-agentlib:jdwp=", "-Xrunjdwp:", "-agentlib:jloupe-agent="};
    static const char *const libraries[] = {"libjdwp.so=", AGENT_FILE "="};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(argument, prefixes[i]))
            return argument + strlen(prefixes[i]);
    for (size_t i = 0; i < COUNT_OF(libraries) && string_starts_with(argument, "-agentpath:"); i++) {
        const char *library = strstr(argument, libraries[i]);
        if (library)
            return library + strlen(libraries[i]);
    }
    return NULL;
}

/* Only one agent gets the capabilities that debugging takes. The main class or jar ends the JVM's own options. */
static struct error *check_jvm_options(const char *const *java) {
    for (const char *const *argument = java + 1; *argument && !string_equals(*argument, "-jar"); argument++) {
        bool is_value = string_equals(argument[-1], "-cp") || string_equals(argument[-1], "-classpath") ||
                        string_equals(argument[-1], "-p") ||
                        (string_starts_with(argument[-1], "--") && !strchr(argument[-1], '='));
        if (**argument != '-' && !is_value)
            break;
        const char *options = launch_agent_options(*argument);
        if (options && strstr(options, "transport="))
            return error_new(ERROR_USAGE, "the command has a debugging agent already; leave out %s, or attach to it",
                             *argument);
    }
    return NULL;
}

static bool is_named_java(const char *argument) {
    return argument && string_equals(path_last_part(argument), "java");
}

/* Not so the second word of `env JAVA_HOME=/opt/java java`, or the third of `sudo -u java java` or `mvn -pl java test`.
 */
static bool is_launcher(const char *const *argument, bool is_first) {
    struct stat status;
    bool is_setting = (*argument)[strcspn(*argument, "=/")] == '=';
    bool is_folder = !is_first && !stat(*argument, &status) && S_ISDIR(status.st_mode);
    return is_named_java(*argument) && !is_setting && !is_folder && !is_named_java(argument[1]);
}

static bool is_changed(const char *variable, const char *const *changes) {
    size_t length = strcspn(variable, "=");
    for (; changes && *changes; changes++)
        if (strcspn(*changes, "=") == length && !strncmp(variable, *changes, length))
            return true;
    return false;
}

static void extend_variable(struct launch_command *command, const char *name, const char *option) {
    const char *start = arena_printf(&command->arena, "%s=", name);
    VECTOR_EACH (variable, &command->environment) {
        if (string_starts_with(*variable, start)) {
            *variable = arena_printf(&command->arena, "%s %s", *variable, option);
            return;
        }
    }
    VECTOR_PUSH(&command->environment, arena_printf(&command->arena, "%s%s", start, option));
}

struct error *launch_command_build(struct launch_command *command, const struct launch_options *options,
                                   const char *address) {
    const char *const *java = options->command;
    while (*java && !is_launcher(java, java == options->command))
        java++;
    command->is_wrapper = !*java;
    if (*java)
        TRY(check_jvm_options(java));
    const char *agent = NULL;
    TRY(find_agent(&command->arena, &agent));
    for (const char *const *argument = options->command; *argument; argument++) {
        VECTOR_PUSH(&command->arguments, *argument);
        if (argument == java)
            VECTOR_PUSH(&command->arguments,
                        arena_printf(&command->arena, "-agentpath:%s=transport=dt_socket,server=n,suspend=y,address=%s",
                                     agent, address));
    }
    VECTOR_PUSH(&command->arguments, NULL);

    for (char **variable = environ; *variable; variable++)
        if (!is_changed(*variable, options->environment))
            VECTOR_PUSH(&command->environment, *variable);
    for (const char *const *change = options->environment; change && *change; change++)
        if (strchr(*change, '='))
            VECTOR_PUSH(&command->environment, *change);
    if (command->is_wrapper) {
        extend_variable(
            command, "JAVA_TOOL_OPTIONS",
            arena_printf(&command->arena, "'-agentpath:%s=transport=dt_socket,optional=y,address=%s'", agent, address));
        /* A daemon that runs already has no agent, and would do the work unseen. */
        extend_variable(command, "GRADLE_OPTS", "-Dorg.gradle.daemon=false");
    }
    VECTOR_PUSH(&command->environment, NULL);
    return NULL;
}

void launch_command_free(struct launch_command *command) {
    VECTOR_FREE(&command->arguments);
    VECTOR_FREE(&command->environment);
    arena_free(&command->arena);
}
