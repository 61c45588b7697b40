#include "expr/eval/prepared_counts.h"

#include "base/cstring.h"
#include "base/macros.h"
#include "base/map.h"

/* Of a nested or local class, only the last part counts. */
static atomic_uint *count_of(struct expr_prepared_counts *prepared_counts, const char *name) {
    const char *dollar = strrchr(name, '$');
    if (dollar)
        name = dollar + 1 + strspn(dollar + 1, "0123456789");
    return &prepared_counts->counts[hash_bytes(name, strcspn(name, ";")) % COUNT_OF(prepared_counts->counts)];
}

void expr_prepared_counts_note(struct expr_prepared_counts *prepared_counts, const char *signature) {
    ++*count_of(prepared_counts, path_last_part(signature + 1));
}

unsigned expr_prepared_counts_get(struct expr_prepared_counts *prepared_counts, const char *simple_name) {
    return *count_of(prepared_counts, simple_name);
}
