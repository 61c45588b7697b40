#include "hotspot/runtime/settings.h"
#include "evidence/private.h"

struct reading {
    struct settings_request request;
    struct jvm_settings *settings;
};

static struct error *read_settings(void *context, struct vm *vm) {
    const struct reading *reading = context;
    vm_read_settings(vm, reading->settings);
    if (reading->request.properties)
        vm_read_properties(vm, &reading->settings->properties);
    if (reading->request.counters)
        vm_read_counters(vm, &reading->settings->counters);
    return NULL;
}

static void discard(void *context) {
    const struct reading *reading = context;
    jvm_settings_free(reading->settings);
    *reading->settings = (struct jvm_settings){0};
}

struct error *jvm_read_settings(struct evidence *evidence, struct settings_request request, struct jvm_settings *out) {
    struct reading reading = {request, out};
    struct error *error = evidence_read_unstopped(
        evidence, (struct reader){.read = read_settings, .discard = discard, .context = &reading});
    if (error)
        discard(&reading);
    else if (!request.secrets)
        out->is_masked = vm_mask_secrets(evidence->vm, out);
    return error;
}
