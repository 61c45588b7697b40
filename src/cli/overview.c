#include "cli/overview.h"

#include "evidence/memory.h"

void overview_read(struct evidence *evidence, struct heap *heap, const struct ownership *ownership,
                   struct overview_request request, struct memory_overview *out) {
    struct memory_account account;
    bool has_account = evidence_read_account(evidence, &account);
    memory_overview_build(heap, ownership, has_account ? &account : NULL, request, out);
    memory_account_free(&account);
}
