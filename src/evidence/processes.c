#include "evidence/processes.h"

#include "base/cstring.h"
#include "hotspot/runtime/facts.h"
#include "hotspot/runtime/settings.h"
#include "target/procfs.h"

#include <errno.h>
#include <limits.h>
#include <pwd.h>

static const char *keep(struct process_listing *listing, const char *text) {
    return text ? arena_copy_text(&listing->arena, text, strlen(text)) : NULL;
}

/* The JVM joins the main class or jar and its arguments with spaces, and the path of a jar may have some too. */
static const char *main_of(struct process_listing *listing, pid_t pid, const char *command) {
    struct buffer line = {0};
    size_t length = strcspn(command, " ");
    procfs_read(pid, "cmdline", &line);
    for (const char *argument = buffer_string(&line); argument < line.data + line.length;
         argument += strlen(argument) + 1) {
        if (strlen(argument) > length && string_starts_with(command, argument) &&
            (!command[strlen(argument)] || command[strlen(argument)] == ' '))
            length = strlen(argument);
    }
    buffer_free(&line);
    return arena_copy_text(&listing->arena, command, length);
}

/* Returns false for a process that has libjvm.so mapped only to read it, as a debugger does. */
static bool read_from_memory(struct process_listing *listing, struct running_jvm *row) {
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
        struct jvm_settings settings = {.command = vm_java_command(vm)};
        row->main = settings.command ? main_of(listing, row->pid, settings.command) : NULL;
        if (!listing->shows_secrets)
            vm_mask_secrets(vm, &settings);
        row->command = listing->shows_arguments ? keep(listing, settings.command) : NULL;
    }
    listing->unreadable += error && error->kind == ERROR_PERMISSION;
    error_free(error); /* A JVM that is starting, ending or unknown is still listed, with what /proc tells. */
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

static bool add_process(struct process_listing *listing, pid_t pid) {
    struct process_status status;
    if (!is_jvm(pid) || !procfs_status(pid, &status))
        return false;
    const struct passwd *account = getpwuid(status.user);
    struct running_jvm row = {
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

static struct error *add_named(struct process_listing *listing, const char *name) {
    if (!string_is_number(name))
        return error_new(ERROR_USAGE, "\"%s\" is not a process id", name);
    unsigned long long pid = strtoull(name, NULL, 10);
    if (pid > INT_MAX || !add_process(listing, (pid_t)pid))
        return error_new(ERROR_NOT_FOUND, "no JVM has the process id %s; `jloupe ps` alone lists them all", name);
    return NULL;
}

struct error *processes_list(struct process_listing *listing, char *const *ids, int count, struct warnings *warnings) {
    TRY(procfs_check());
    word_list pids = {0};
    if (!count)
        procfs_list_processes(&pids);
    VECTOR_EACH (pid, &pids)
        add_process(listing, (pid_t)*pid);
    VECTOR_FREE(&pids);
    struct error *error = NULL;
    for (int i = 0; i < count && !error; i++)
        error = add_named(listing, ids[i]);
    if (listing->unreadable)
        warn_partial(warnings,
                     "no permission to read the version and main class of %zu of the JVMs; run jloupe with sudo",
                     listing->unreadable);
    return error;
}

void process_listing_free(struct process_listing *listing) {
    VECTOR_FREE(&listing->rows);
    arena_free(&listing->arena);
}
