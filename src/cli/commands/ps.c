#include "cli/command.h"
#include "evidence/processes.h"
#include "render/settings.h"

#include <limits.h>

static struct error *run(struct invocation *invocation) {
    struct process_listing listing = {.shows_secrets = option_value(invocation, "secrets")};
    listing.shows_arguments = listing.shows_secrets || option_value(invocation, "arguments");
    struct error *error =
        processes_list(&listing, invocation->operands, invocation->operand_count, &invocation->warnings);
    if (!error && option_value(invocation, "json"))
        processes_print_json(&invocation->output, &listing.rows, &invocation->warnings);
    else if (!error)
        processes_print_text(&invocation->output, &listing.rows, listing.shows_arguments);
    process_listing_free(&listing);
    return error;
}

const struct command ps_command = {
    .name = "ps",
    .operands = "[PID...]",
    .most_operands = INT_MAX,
    .summary = "List the JVMs that run here, in containers too",
    .examples = "  jloupe ps\n"
                "  jloupe ps --json | jq '.jvms[] | select(.main == \"app.jar\") | .pid'\n",
    .options = {{"arguments", NULL, "show the arguments of the main class too, with secrets masked", 0},
                {"secrets", NULL, "show the arguments unmasked", 0},
                JSON_OPTION},
    .run = run,
};
