#include "analysis/heap/netty_pools.h"

#include "base/cstring.h"

static bool is_chunks_array(const struct route *route) {
    return route->field && route->shape->kind == SHAPE_PRIMITIVE_ARRAY && route->owner &&
           string_equals(route->field->name, "memory") && class_is_nettys(route->owner->klass, ".buffer.PoolChunk");
}

bool netty_pool_read(const struct accumulations *accumulations, const struct accumulation *accumulation,
                     uint64_t *handed_out) {
    const struct routes *routes = &accumulations->ownership->routes;
    uint64_t bytes = 0, unused = 0;
    for (uint32_t i = accumulation->last_route; i; i = accumulations->next_route[i]) {
        const struct route *route = &routes->all.items[i];
        if (!is_chunks_array(route))
            continue;
        bytes += route->bytes;
        for (uint32_t at = route->first_visit; at <= route->last_visit; at++) {
            const struct visit *visit = &routes->visits.items[at];
            if (visit->route == i && visit->previous < FROM_ROOT)
                unused +=
                    objects_get(routes->heap->objects, routes->visits.items[visit->previous].address, "freeBytes");
        }
    }
    *handed_out = LESS_BY(bytes, unused);
    return bytes > accumulation->bytes / 2;
}
