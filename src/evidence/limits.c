#include "evidence/limits.h"

#include "evidence/private.h"
#include "target/limits.h"

struct process_limits evidence_read_limits(const struct evidence *evidence) {
    return target_read_limits(evidence->vm->target);
}
