#include "evidence/private.h"
#include "hotspot/memory/account.h"
#include "hotspot/memory/memory_use.h"

static struct error *read_use(void *out, struct vm *vm) {
    memory_use_read(vm, out);
    return NULL;
}

struct error *jvm_read_memory_use(struct evidence *evidence, struct memory_use *out) {
    return evidence_read_unstopped(evidence, (struct reader){.read = read_use, .context = out});
}

bool jvm_read_account(struct evidence *evidence, struct memory_account *out) {
    memory_account_read(evidence->vm, out);
    return true;
}
