#include "model/observation.h"

void observation_free(struct observation *observation) {
    VECTOR_FREE(&observation->safepoint.late);
    thread_dump_free(&observation->dump);
}
