/* Finding, explaining and completing commands. */
#include "base/cstring.h"
#include "repl/commands.h"

#include <glob.h>

static bool has_alias(const struct repl_command *command, const char *name) {
    size_t length;
    for (const char *alias = command->aliases; *alias; alias += length + (alias[length] == ' ')) {
        length = strcspn(alias, " ");
        if (length == strlen(name) && strncmp(alias, name, length) == 0)
            return true;
    }
    return false;
}

struct error *command_find(const char *name, const struct repl_command **command) {
    struct buffer names = {0};
    size_t count = 0;
    for (const struct repl_command *each = repl_commands; each->name; each++) {
        if (string_equals(each->name, name) || has_alias(each, name)) {
            *command = each;
            buffer_free(&names);
            return NULL;
        }
        /* A stray key must not end a JVM. */
        if (string_starts_with(each->name, name) && each->run != command_kill) {
            *command = each;
            buffer_printf(&names, "%s%s", count++ ? ", " : "", each->name);
        }
    }
    struct error *error = !count      ? error_new(ERROR_USAGE, "there is no command \"%s\"; `help` lists them", name)
                          : count > 1 ? error_new(ERROR_USAGE, "\"%s\" could be %s", name, buffer_string(&names))
                                      : NULL;
    buffer_free(&names);
    return error;
}

struct error *command_help(struct repl *repl, const char *line) {
    const struct repl_command *command = NULL;
    if (*line)
        TRY(command_find(line, &command));
    struct buffer text = {0};
    if (command) {
        buffer_printf(&text, "%s %s\n%s.\n", command->name, command->arguments, command->summary);
        if (command->details)
            buffer_printf(&text, "%s\n", command->details);
        if (*command->aliases)
            buffer_printf(&text, "Also spelled: %s\n", command->aliases);
    } else {
        for (command = repl_commands; command->name; command++)
            buffer_printf(&text, "  %-12s %s\n", command->name, command->summary);
        buffer_add_string(&text, "`help COMMAND` gives its form. Tab completes, and Enter repeats a step.\n");
    }
    repl_show(repl, (struct result){RESULT_HELP, .text = buffer_string(&text)});
    buffer_free(&text);
    return NULL;
}

struct error *command_info(struct repl *repl, const char *line) {
    static const struct {
        const char *topic;
        command_function *run;
    } topics[] = {{"breakpoints", command_breakpoints},
                  {"watchpoints", command_breakpoints},
                  {"locals", command_locals},
                  {"args", command_locals},
                  {"threads", command_threads},
                  {"display", command_display},
                  {"frame", command_frame},
                  {"stack", command_where}};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (string_starts_with(topics[i].topic, line))
            return topics[i].run(repl, "");
    }
    return expect_end(line);
}

static struct debugger_names complete_command(struct arena *arena, const char *prefix) {
    struct debugger_names names = {0};
    size_t most = 0;
    while (repl_commands[most].name)
        most++;
    names.items = arena_allocate(arena, most, sizeof *names.items);
    for (size_t i = 0; i < most; i++) {
        if (string_starts_with(repl_commands[i].name, prefix))
            names.items[names.count++] = repl_commands[i].name;
    }
    return names;
}

static struct debugger_names complete_path(struct arena *arena, const char *prefix) {
    glob_t found = {0};
    if (!strpbrk(prefix, "*?[\\"))
        glob(arena_printf(arena, "%s*", prefix), GLOB_MARK, NULL, &found);
    struct debugger_names names = {arena_allocate(arena, found.gl_pathc, sizeof *names.items), found.gl_pathc};
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = arena_printf(arena, "%s", found.gl_pathv[i]);
    globfree(&found);
    return names;
}

static struct debugger_names complete_expression(struct repl *repl, const char *text, const char *expression,
                                                 size_t *start) {
    struct debugger_names names = debugger_complete(repl->debugger, repl->frame, expression, &repl->arena, start);
    *start += expression - text;
    return names;
}

struct debugger_names repl_complete(struct repl *repl, const char *text, size_t *start) {
    const char *rest = text + strspn(text, BLANKS), *blank = strrchr(rest, ' '), *last = blank ? blank + 1 : rest;
    *start = last - text;
    const struct repl_command *command = NULL;
    struct error *unknown = blank ? command_find(take_command_name(&repl->arena, &rest), &command) : NULL;
    enum completion kind = unknown ? COMPLETE_NOTHING : command ? command->completion : COMPLETE_COMMAND;
    error_free(unknown); /* An unknown command has nothing to complete. */
    const char *condition = strstr(rest, " if ");
    if (kind == COMPLETE_EXPRESSION)
        return complete_expression(repl, text, rest, start);
    if (kind == COMPLETE_COMMAND)
        return complete_command(&repl->arena, last);
    if (kind == COMPLETE_PATH)
        return complete_path(&repl->arena, last);
    if (kind == COMPLETE_NOTHING)
        return (struct debugger_names){0};
    if (condition)
        return complete_expression(repl, text, condition + strlen(" if "), start);
    struct debugger_names names = debugger_complete_target(repl->debugger, last, kind == COMPLETE_FIELD, &repl->arena);
    return names.count || kind != COMPLETE_FIELD ? names : complete_expression(repl, text, last, start);
}
