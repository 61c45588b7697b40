/* The JVM repeats its command line in properties and counters, joined with spaces and cut short. */
#include "base/secrets.h"
#include "base/cstring.h"
#include "hotspot/runtime/settings.h"
#include "target/procfs.h"

typedef VECTOR(const char *) text_list;

/* A text that others repeat. */
struct original {
    const char *plain, *masked;
};

static const char *join(struct arena *arena, const char *const *arguments, size_t count) {
    struct buffer line = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&line, "%s%s", i ? " " : "", arguments[i]);
    const char *copy = arena_copy_text(arena, buffer_string(&line), line.length);
    buffer_free(&line);
    return copy;
}

/* Only the kernel knows where one argument ends and the next begins, and not if they came from a file. */
static const char *mask_command(struct vm *vm, const char *command) {
    struct buffer file = {0};
    text_list arguments = {0};
    size_t size = strlen(command) + 1;
    if ((vm->target->is_live || vm->target->is_copy) && procfs_read(vm->target->process_id, "cmdline", &file) &&
        file.length >= size) {
        for (char *argument = buffer_string(&file) + file.length - size; argument < file.data + file.length;
             argument += strlen(argument) + 1)
            VECTOR_PUSH(&arguments, argument);
    }
    bool are_known = string_equals(join(snapshot_arena(vm), arguments.items, arguments.count), command);
    secrets_mask_arguments(snapshot_arena(vm), arguments.items, arguments.count);
    const char *masked = are_known ? join(snapshot_arena(vm), arguments.items, arguments.count)
                                   : secrets_mask_text(snapshot_arena(vm), command);
    VECTOR_FREE(&arguments);
    buffer_free(&file);
    return masked;
}

/* A copy that ends inside a URL's password no longer shows it to be one, so it is made anew from the masked whole. */
static const char *mask_copy(struct vm *vm, const char *name, const char *copy, struct original original) {
    if (!original.plain || !string_starts_with(original.plain, copy))
        return secrets_mask_value(snapshot_arena(vm), name, copy);
    size_t length =
        string_equals(original.plain, copy) ? strlen(original.masked) : strnlen(original.masked, strlen(copy));
    return arena_copy_text(snapshot_arena(vm), original.masked, length);
}

static struct original property_of_counter(struct vm *vm, const struct jvm_settings *settings, const char *counter) {
    const char *name = strstr(counter, ".property.");
    VECTOR_EACH (property, &settings->properties) {
        if (name && string_equals(property->name, name + strlen(".property.")))
            return (struct original){property->value,
                                     secrets_mask_value(snapshot_arena(vm), property->name, property->value)};
    }
    return (struct original){0};
}

static bool replace(const char **text, const char *masked) {
    bool differs = !string_equals(*text, masked);
    *text = masked;
    return differs;
}

bool vm_mask_secrets(struct vm *vm, struct jvm_settings *settings) {
    struct arena *arena = snapshot_arena(vm);
    struct original command = {settings->command, settings->command ? mask_command(vm, settings->command) : NULL};
    struct original arguments = {.plain = join(arena, settings->arguments.items, settings->arguments.count)};
    secrets_mask_arguments(arena, settings->arguments.items, settings->arguments.count);
    arguments.masked = join(arena, settings->arguments.items, settings->arguments.count);
    bool has_any = !string_equals(arguments.plain, arguments.masked);
    if (settings->command)
        has_any |= replace(&settings->command, command.masked);
    VECTOR_EACH (setting, &settings->flags) {
        if (setting->value.form == FLAG_TEXT)
            has_any |= replace(&setting->value.text, secrets_mask_text(arena, setting->value.text));
    }
    VECTOR_EACH (counter, &settings->counters) {
        if (!counter->text)
            continue;
        struct original original = string_equals(counter->name, "java.rt.vmArgs") ? arguments
                                   : string_equals(counter->name, "sun.rt.javaCommand")
                                       ? command
                                       : property_of_counter(vm, settings, counter->name);
        has_any |= replace(&counter->text, mask_copy(vm, counter->name, counter->text, original));
    }
    VECTOR_EACH (property, &settings->properties) {
        struct original original = string_equals(property->name, "sun.java.command") ? command : (struct original){0};
        has_any |= replace(&property->value, mask_copy(vm, property->name, property->value, original));
    }
    return has_any;
}
