#include "target/limits.h"
#include "evidence/private.h"
#include "target/surroundings.h"

struct process_limits jvm_read_limits(const struct evidence *evidence) {
    return target_read_limits(evidence->vm->target);
}

void jvm_read_surroundings(const struct evidence *evidence, struct surroundings *out) {
    target_read_surroundings(evidence->vm->target, out);
}
