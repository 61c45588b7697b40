#include "cli/command.h"

#include "base/cstring.h"
#include "evidence/thread_dumps.h"

#include <getopt.h>

enum {
    FIRST_LONG_OPTION = 256,
    HELP_COLUMN = 26
};

const char *option_value(const struct invocation *invocation, const char *name) {
    for (size_t i = 0; invocation->command->options[i].name; i++) {
        if (string_equals(invocation->command->options[i].name, name))
            return invocation->values[i];
    }
    return NULL;
}

struct error *option_number(const struct invocation *invocation, const char *name, size_t least, size_t *out) {
    const char *text = option_value(invocation, name);
    if (text && (!string_is_number(text) || strlen(text) > 9 || strtoul(text, NULL, 10) < least))
        return error_new(ERROR_USAGE, "--%s takes a whole number from %zu to 999999999, not \"%s\"", name, least, text);
    *out = text ? strtoul(text, NULL, 10) : *out;
    return NULL;
}

static struct error *take_option(struct invocation *invocation, int code) {
    const struct command_option *options = invocation->command->options;
    int index = code - FIRST_LONG_OPTION;
    for (int i = 0; options[i].name; i++)
        index = options[i].letter == code ? i : index;
    if (invocation->values[index] && options[index].value_name)
        return error_new(ERROR_USAGE, "--%s is given twice; it takes one %s", options[index].name,
                         options[index].value_name);
    invocation->values[index] = optarg ? optarg : "";
    return NULL;
}

struct error *command_parse(struct invocation *invocation, int count, char **arguments, bool *wants_help) {
    const struct command *command = invocation->command;
    struct option table[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MOST_OPTIONS + 3] = ":h";
    for (size_t i = 0, length = strlen(letters); command->options[i].name; i++) {
        const struct command_option *option = &command->options[i];
        table[i + 1] = (struct option){option->name, option->value_name != NULL, NULL, FIRST_LONG_OPTION + (int)i};
        if (option->letter)
            letters[length++] = option->letter;
        if (option->letter && option->value_name)
            letters[length++] = ':';
    }
    for (int code; (code = getopt_long(count, arguments, letters, table, NULL)) != -1;) {
        if (code == 'h') {
            *wants_help = true;
            return NULL;
        }
        if (code == ':')
            return error_new(ERROR_USAGE, "%s needs a value", arguments[optind - 1]);
        if (code == '?' && optopt >= FIRST_LONG_OPTION)
            return error_new(ERROR_USAGE, "--%s takes no value", command->options[optopt - FIRST_LONG_OPTION].name);
        if (code == '?' && optopt)
            return error_new(ERROR_USAGE, "%s has no option -%c", command->name, optopt);
        if (code == '?')
            return error_new(ERROR_USAGE, "%s has no option %s", command->name, arguments[optind - 1]);
        TRY(take_option(invocation, code));
    }
    invocation->operands = arguments + optind;
    invocation->operand_count = count - optind;
    invocation->has_dashes = string_equals(arguments[optind - 1], "--");
    if (invocation->operand_count < command->fewest_operands)
        return error_new(ERROR_USAGE, "%s needs %s", command->name, command->operands);
    if (invocation->operand_count > command->most_operands)
        return error_new(ERROR_USAGE, "%s takes only %s, so \"%s\" is one too many", command->name, command->operands,
                         invocation->operands[command->most_operands]);
    return NULL;
}

void command_print_help(const struct command *command, struct output *output) {
    struct buffer *text = &output->text;
    buffer_printf(text, "Usage: jloupe %s%s%s%s\n\n%s.\n", command->name, command->options->name ? " [OPTIONS]" : "",
                  *command->operands ? " " : "", command->operands, command->summary);
    if (command->targets)
        buffer_printf(text, "TARGET is %s.\n", command->targets);
    buffer_add_string(text, command->options->name ? "\nOptions:\n" : "");
    for (const struct command_option *option = command->options; option->name; option++) {
        size_t start = text->length;
        if (option->letter)
            buffer_printf(text, "  -%c, ", option->letter);
        buffer_printf(text, "%s--%s %s", option->letter ? "" : "  ", option->name,
                      option->value_name ? option->value_name : "");
        buffer_printf(text, "%*s%s\n", MAX_OF(HELP_COLUMN - (int)(text->length - start), 1), "", option->help);
    }
    buffer_printf(text, "\nExamples:\n%s", command->examples);
}

struct error *command_open_series(struct invocation *invocation, struct evidence **out) {
    size_t number = 0;
    *out = NULL;
    TRY(option_number(invocation, "dump", 1, &number));
    TRY(evidence_open_series(invocation->operands, (size_t)invocation->operand_count,
                             option_value(invocation, "sysroot"), &invocation->warnings, out));
    const struct dump_series *series = evidence_series(*out);
    if (number && !series)
        return error_new(ERROR_USAGE, "--dump is for thread dumps, and %s is none", evidence_jvm(*out)->name);
    if (number && number > series->dumps.count)
        return error_new(ERROR_USAGE, "--dump %zu is too high: the series has only %zu", number, series->dumps.count);
    if (number)
        evidence_shorten_series(*out, number);
    return NULL;
}

struct error *command_open_evidence(struct invocation *invocation, const char *target, struct evidence **out) {
    return evidence_open(target, option_value(invocation, "sysroot"), &invocation->warnings, out);
}
