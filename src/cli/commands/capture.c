#include "base/cstring.h"
#include "cli/command.h"
#include "evidence/copy.h"
#include "render/files.h"

static struct error *run(struct invocation *invocation) {
    const char *path = option_value(invocation, "output");
    if (!path)
        return error_new(ERROR_USAGE, "capture needs -o FILE");
    if (!string_is_number(invocation->operands[0]))
        return error_new(ERROR_USAGE, "capture needs a process id from `jloupe ps`, and \"%s\" is none",
                         invocation->operands[0]);
    struct output_file file;
    TRY(output_file_open(&file, path, option_value(invocation, "force"), invocation->operands[0]));
    struct evidence *evidence;
    struct capture_summary summary;
    struct error *error = command_open_evidence(invocation, invocation->operands[0], &evidence);
    if (!error)
        error = evidence_capture(evidence, &file, &summary);
    if (!error)
        error = output_file_commit(&file);
    if (!error)
        (option_value(invocation, "json") ? capture_print_json : capture_print_text)(
            &invocation->output, evidence_jvm(evidence), path, &summary);
    output_file_discard(&file);
    evidence_close(evidence);
    return error;
}

const struct command capture_command = {
    .name = "capture",
    .operands = "PID -o FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Write a core file of a running JVM, after a short pause",
    .examples = "  jloupe capture 4242 -o service.core\n"
                "  jloupe stack service.core\n",
    .options = {{"output", "FILE", "where to write the core", 'o'}, FORCE_OPTION, JSON_OPTION},
    .run = run,
};
