#include "expr/eval/arrivals.h"

#include "base/cstring.h"
#include "base/macros.h"
#include "base/map.h"

/* Of a nested or local class, only the last part counts. */
static atomic_uint *count_of(struct expr_arrivals *arrivals, const char *name) {
    const char *dollar = strrchr(name, '$');
    if (dollar)
        name = dollar + 1 + strspn(dollar + 1, "0123456789");
    return &arrivals->counts[hash_bytes(name, strcspn(name, ";")) % COUNT_OF(arrivals->counts)];
}

void expr_arrivals_note(struct expr_arrivals *arrivals, const char *signature) {
    ++*count_of(arrivals, path_last_part(signature + 1));
}

unsigned expr_arrivals_count(struct expr_arrivals *arrivals, const char *simple_name) {
    return *count_of(arrivals, simple_name);
}
