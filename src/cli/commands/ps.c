/* Lists JVMs by reading /proc and a few strings from each. No JVM is paused. */
#include "base/cstring.h"
#include "base/json.h"
#include "base/text.h"
#include "evidence/evidence.h"
#include "hotspot/runtime/settings.h"
#include "target/procfs.h"

#include <errno.h>
#include <limits.h>
#include <pwd.h>

struct row {
    pid_t pid, inner_pid;
    const char *user;
    const char *version, *command, *main; /* NULL if unknown. */
    double uptime;
};

struct listing {
    struct arena arena;
    struct warnings *warnings;
    VECTOR(struct row) rows;
    size_t unreadable;
    bool shows_arguments, shows_secrets;
};

static const char *keep(struct listing *listing, const char *text) {
    return text ? arena_copy_text(&listing->arena, text, strlen(text)) : NULL;
}

/* The JVM joins the main class or jar and its arguments with spaces, and the path of a jar may have some too. */
static const char *main_of(struct listing *listing, pid_t pid, const char *command) {
    struct buffer words = {0};
    size_t length = strcspn(command, " ");
    procfs_read(pid, "cmdline", &words);
    for (const char *word = buffer_string(&words); word < words.data + words.length; word += strlen(word) + 1) {
        if (strlen(word) > length && string_starts_with(command, word) &&
            (!command[strlen(word)] || command[strlen(word)] == ' '))
            length = strlen(word);
    }
    buffer_free(&words);
    return arena_copy_text(&listing->arena, command, length);
}

/* Returns false for a process that has libjvm.so mapped only to read it, as a debugger does. */
static bool read_from_memory(struct listing *listing, struct row *row) {
    struct warnings ignored = {0};
    struct target *target;
    struct vm *vm = NULL;
    struct error *error = target_open(arena_printf(&listing->arena, "%d", row->pid), NULL, &ignored, &target);
    struct module *libjvm = error ? NULL : module_named(target, "libjvm.so");
    bool is_reader = libjvm && !module_is_loaded(libjvm);
    if (!error && module_named(target, "libj9vm"))
        row->version = "OpenJ9";
    else if (!error && !(error = vm_open(target, &vm))) {
        row->version = keep(listing, vm_jdk_version(vm));
        struct vm_facts facts = {.command = vm_java_command(vm)};
        row->main = facts.command ? main_of(listing, row->pid, facts.command) : NULL;
        if (!listing->shows_secrets)
            vm_facts_mask_secrets(vm, &facts);
        row->command = listing->shows_arguments ? keep(listing, facts.command) : NULL;
    }
    listing->unreadable += error && error->kind == ERROR_PERMISSION;
    error_free(error);
    vm_close(vm);
    target_close(target);
    warnings_free(&ignored);
    return !is_reader;
}

/* The mappings of another user's process are hidden, so there its name has to do. */
static bool is_jvm(pid_t pid) {
    struct buffer text = {0};
    bool is_found;
    if (procfs_read(procfs_live_thread(pid), "maps", &text))
        is_found = strstr(buffer_string(&text), "/libjvm.so");
    else
        is_found = errno == EACCES && procfs_read(pid, "comm", &text) && string_equals(buffer_string(&text), "java\n");
    buffer_free(&text);
    return is_found;
}

static bool add_process(struct listing *listing, pid_t pid) {
    struct process_status status;
    if (!is_jvm(pid) || !procfs_status(pid, &status))
        return false;
    const struct passwd *account = getpwuid(status.user);
    struct row row = {
        .pid = pid,
        .inner_pid = status.inner_id,
        .user = account ? keep(listing, account->pw_name) : arena_printf(&listing->arena, "%u", status.user),
        .uptime = procfs_age_seconds(pid),
    };
    if (!read_from_memory(listing, &row))
        return false;
    if (row.uptime >= 0)
        VECTOR_PUSH(&listing->rows, row);
    return true;
}

static const char *uptime_text(struct arena *arena, double uptime) {
    long seconds = (long)uptime, minutes = seconds / 60, hours = minutes / 60;
    if (hours >= 24)
        return arena_printf(arena, "%ldd %02ld:%02ld", hours / 24, hours % 24, minutes % 60);
    return arena_printf(arena, "%02ld:%02ld:%02ld", hours, minutes % 60, seconds % 60);
}

static const char *escaped(struct arena *arena, const char *text) {
    struct buffer safe = {0};
    text_add_escaped(&safe, text ? text : "?");
    const char *copy = arena_copy_text(arena, safe.data, safe.length);
    buffer_free(&safe);
    return copy;
}

static void print_text(struct listing *listing, struct output *output) {
    enum {
        COLUMNS = 5
    };
    struct arena *arena = &listing->arena;
    VECTOR(struct { const char *cells[COLUMNS]; }) lines = {0};
    VECTOR_PUSH(&lines, {{"PID", "USER", "VERSION", "UPTIME", "MAIN"}});
    VECTOR_EACH (row, &listing->rows) {
        const char *main = escaped(arena, listing->shows_arguments ? row->command : row->main);
        if (row->inner_pid != row->pid)
            main = arena_printf(arena, "%s (pid %d in its container)", main, row->inner_pid);
        VECTOR_PUSH(&lines, {{arena_printf(arena, "%d", row->pid), escaped(arena, row->user),
                              escaped(arena, row->version), uptime_text(arena, row->uptime), main}});
    }
    int widths[COLUMNS] = {0};
    VECTOR_EACH (line, &lines) {
        for (int column = 0; column < COLUMNS - 1; column++)
            widths[column] = MAX_OF(widths[column], (int)strlen(line->cells[column]) + 2);
    }
    VECTOR_EACH (line, &lines) {
        for (int column = 0; column < COLUMNS; column++)
            buffer_printf(&output->text, "%-*s", widths[column], line->cells[column]);
        buffer_add_char(&output->text, '\n');
    }
    VECTOR_FREE(&lines);
}

static void print_json(const struct listing *listing, struct output *output) {
    json_begin_document(output, "jloupe.ps");
    json_begin_array(output, "jvms");
    VECTOR_EACH (row, &listing->rows) {
        json_begin_object(output, NULL);
        json_integer(output, "pid", row->pid);
        json_integer(output, "inner_pid", row->inner_pid);
        json_string(output, "user", row->user);
        json_string(output, "version", row->version);
        json_integer(output, "uptime_seconds", (int64_t)row->uptime);
        json_string(output, "main", row->main);
        json_string(output, "command", row->command);
        json_end_object(output);
    }
    json_end_array(output);
    json_end_document(output, listing->warnings);
}

static struct error *add_named(struct listing *listing, const char *name) {
    if (!string_is_number(name))
        return error_new(ERROR_USAGE, "\"%s\" is not a process id", name);
    unsigned long long pid = strtoull(name, NULL, 10);
    if (pid > INT_MAX || !add_process(listing, (pid_t)pid))
        return error_new(ERROR_NOT_FOUND, "no JVM has the process id %s; `jloupe ps` alone lists them all", name);
    return NULL;
}

static struct error *run(struct invocation *invocation) {
    TRY(procfs_check());
    struct listing listing = {.warnings = &invocation->warnings, .shows_secrets = option_value(invocation, "secrets")};
    listing.shows_arguments = listing.shows_secrets || option_value(invocation, "arguments");
    struct error *error = NULL;
    word_list pids = {0};
    if (!invocation->operand_count)
        procfs_list_processes(&pids);
    VECTOR_EACH (pid, &pids)
        add_process(&listing, (pid_t)*pid);
    for (int i = 0; i < invocation->operand_count && !error; i++)
        error = add_named(&listing, invocation->operands[i]);
    if (listing.unreadable)
        warn_partial(listing.warnings,
                     "no permission to read the version and main class of %zu of the JVMs; run jloupe with sudo",
                     listing.unreadable);
    if (!error && option_value(invocation, "json"))
        print_json(&listing, &invocation->output);
    else if (!error)
        print_text(&listing, &invocation->output);
    VECTOR_FREE(&pids);
    VECTOR_FREE(&listing.rows);
    arena_free(&listing.arena);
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
