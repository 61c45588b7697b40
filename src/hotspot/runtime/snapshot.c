#include "hotspot/runtime/snapshot.h"

void snapshot_begin(struct snapshot *snapshot, struct metadata_cache *cache) {
    *snapshot = (struct snapshot){.memory = shared_arena_new(cache->memory)};
}

size_t snapshot_end(struct snapshot *snapshot, struct metadata_cache *cache) {
    size_t used =
        snapshot->klass_by_address.count + snapshot->method_by_address.count + snapshot->location_by_key.count;
    metadata_cache_take_back(cache, RECORD_KLASS, &snapshot->klass_by_address);
    metadata_cache_take_back(cache, RECORD_METHOD, &snapshot->method_by_address);
    metadata_cache_take_back(cache, RECORD_LOCATION, &snapshot->location_by_key);
    snapshot_close(snapshot);
    return used;
}

void snapshot_close(struct snapshot *snapshot) {
    map_free(&snapshot->klass_by_address);
    map_free(&snapshot->method_by_address);
    map_free(&snapshot->location_by_key);
    map_free(&snapshot->field_by_literal);
    map_free(&snapshot->slots_by_location);
    map_free(&snapshot->monitor_by_object);
    shared_arena_release(&snapshot->memory);
}
