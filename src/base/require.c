#include "base/require.h"

#include <stdio.h>
#include <stdlib.h>

void require_fail(const char *function, const char *condition) {
    dprintf(2, "jloupe: internal error: %s() requires %s; please report this\n", function, condition);
    abort();
}
