#include "evidence/private.h"
#include "hotspot/memory/account.h"
#include "hotspot/memory/code_holder.h"
#include "hotspot/memory/memory_use.h"
#include "hotspot/memory/past_errors.h"

static struct error *read_use(void *out, struct vm *vm) {
    memory_use_read(vm, out);
    code_holder_read(vm, out);
    return NULL;
}

struct error *jvm_read_memory_use(struct evidence *evidence, struct memory_use *out) {
    return evidence_read_unstopped(evidence, (struct reader){.read = read_use, .context = out});
}

static struct error *read_errors(void *out, struct vm *vm) {
    past_errors_read(vm, out);
    return NULL;
}

struct error *jvm_read_past_errors(struct evidence *evidence, struct past_errors *out) {
    return evidence_read_unstopped(evidence, (struct reader){.read = read_errors, .context = out});
}

bool jvm_read_account(struct evidence *evidence, struct memory_account *out) {
    memory_account_read(evidence->vm, out);
    return true;
}
