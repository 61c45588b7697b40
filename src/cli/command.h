/* What a command is made of. Each has a file here, and a line in the table of main.c. */
#pragma once

#include "base/error.h"
#include "base/output/output.h"
#include "base/warnings.h"
#include "evidence/evidence.h"

enum {
    MOST_OPTIONS = 16,
    MOST_TARGETS = 10000
};

struct command_option {
    const char *name;
    const char *value_name; /* NULL for a switch. */
    const char *help;
    char letter;
};

#define JVM_TARGETS "a process id or a core file"
#define HEAP_TARGETS "a process id, a core file or a heap dump"
#define THREAD_TARGETS "a process id, a core file, a heap dump, or one or more thread dumps"

#define JSON_OPTION                                                                                                    \
    { "json", NULL, "print JSON", 0 }
#define DUMP_OPTION                                                                                                    \
    { "dump", "N", "in a series of thread dumps, describe the Nth instead of the last", 0 }
#define FORCE_OPTION                                                                                                   \
    { "force", NULL, "replace the output if it exists", 0 }
#define SYSROOT_OPTION                                                                                                 \
    { "sysroot", "DIR", "look in DIR for a copy of the JVM's JDK and libraries", 0 }

struct invocation {
    const struct command *command;
    char **operands;
    int operand_count;
    bool has_dashes; /* The operands come after `--`. */
    const char *values[MOST_OPTIONS];
    struct output output;
    struct warnings warnings;
};

struct command {
    const char *name;
    const char *operands; /* As the usage line shows them. */
    int fewest_operands, most_operands;
    const char *targets; /* One of the *_TARGETS, or NULL if it takes no TARGET. */
    const char *summary;
    const char *examples;
    struct command_option options[MOST_OPTIONS];
    struct error *(*run)(struct invocation *invocation);
};

extern const struct command ps_command, stack_command, info_command, capture_command, classes_command;
extern const struct command why_command, report_command, memory_command;
extern const struct command histo_command, retained_command, path_command, objects_command, dump_command, print_command;
extern const struct command top_command, profile_command;
extern const struct command serve_command;
extern const struct command debug_command, dap_command;

/* The option's value, "" for a switch that was given, or NULL. */
const char *option_value(const struct invocation *invocation, const char *name);

/* A whole number from `least` up; `*out` keeps its value if the option was not given. */
struct error *option_number(const struct invocation *invocation, const char *name, size_t least, size_t *out);

/* With the invocation's --sysroot and warnings. */
struct error *command_open_evidence(struct invocation *invocation, const char *target, struct evidence **out);

/* The same for all operands, which may be a series of thread dumps. Takes --dump. Close `*out` on failure too. */
struct error *command_open_series(struct invocation *invocation, struct evidence **out);

/* Fills the invocation from the arguments after the command's name. */
struct error *command_parse(struct invocation *invocation, int count, char **arguments, bool *wants_help);
void command_print_help(const struct command *command, struct output *output);
