#include "cli/command.h"
#include "evidence/memory.h"
#include "evidence/settings.h"
#include "render/settings.h"

static struct error *run(struct invocation *invocation) {
    struct evidence *evidence;
    TRY(command_open_evidence(invocation, invocation->operands[0], &evidence));
    struct jvm_settings settings;
    struct settings_request request = {
        .properties = true, .counters = true, .secrets = option_value(invocation, "secrets")};
    struct memory_use use;
    struct error *error = evidence_read_settings(evidence, request, &settings);
    if (!error)
        error = evidence_read_memory_use(evidence, &use);
    if (!error && option_value(invocation, "json"))
        settings_print_json(&invocation->output, evidence_jvm(evidence), &settings, &use);
    else if (!error)
        settings_print_text(&invocation->output, evidence_jvm(evidence), &settings, &use,
                            option_value(invocation, "all-flags"));
    jvm_settings_free(&settings);
    evidence_close(evidence);
    return error;
}

const struct command info_command = {
    .name = "info",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .targets = JVM_TARGETS,
    .summary = "Show the version, command line, heap, flags, properties and counters",
    .examples = "  jloupe info 4242\n"
                "  jloupe info --json core.4242 | jq .flags.MaxHeapSize\n",
    .options = {{"all-flags", NULL, "list the flags that have their default value too", 0},
                {"secrets", NULL, "show passwords, tokens and keys, which are masked otherwise", 0},
                JSON_OPTION,
                SYSROOT_OPTION},
    .run = run,
};
