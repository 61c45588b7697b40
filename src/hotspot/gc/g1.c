#include "hotspot/gc/collector.h"

enum {
    MOST_REGIONS = 1 << 22
};

/* JDK 8 does not export a region's type, and there any may be old. */
static bool may_be_old(struct vm *vm, uint64_t region) {
    return !vm_has(vm, "G1HeapRegion::_type|HeapRegion::_type") ||
           target_number(vm->target, region + vm_offset(vm, "G1HeapRegion::_type|HeapRegion::_type"), 4) &
               vm_constant(vm, "G1HeapRegionType::OldMask|HeapRegionType::OldMask");
}

static void list_ranges(struct vm *vm, heap_range_list *out) {
    uint64_t table = collected_heap(vm) + vm_offset(vm, "G1CollectedHeap::_hrm") +
                     vm_offset(vm, "G1HeapRegionManager::_regions|HeapRegionManager::_regions");
    uint64_t regions = vm_get(vm, table, "G1HeapRegionTable::_base"),
             count = vm_get(vm, table, "G1HeapRegionTable::_length");
    for (uint64_t i = 0; i < MIN_OF(count, MOST_REGIONS); i++) {
        uint64_t region = vm_word(vm, regions + i * 8);
        if (!region)
            continue;
        VECTOR_PUSH(out,
                    {.start = vm_get(vm, region, "G1HeapRegion::_bottom|HeapRegion::_bottom|Space::_bottom"),
                     .end = vm_get(
                         vm, region,
                         "G1HeapRegion::_top|HeapRegion::_top|G1ContiguousSpace::_top|G1OffsetTableContigSpace::_top"),
                     .region_size = vm_static(vm, "G1HeapRegion::GrainBytes|HeapRegion::GrainBytes"),
                     .may_hold_unloaded = may_be_old(vm, region)});
    }
}

static void list_spaces(struct vm *vm, heap_space_list *out) {
    heap_range_list ranges = {0};
    list_ranges(vm, &ranges);
    uint64_t used = 0;
    /* In JDK 8 the first region of a humongous object reaches over the others. */
    VECTOR_EACH (range, &ranges)
        used += MIN_OF(range->end - range->start, range->region_size);
    VECTOR_FREE(&ranges);
    /* Regions that were given back keep their records, so the committed size comes from the monitoring figures. */
    uint64_t figures = vm_get(vm, collected_heap(vm), "G1CollectedHeap::_monitoring_support|G1CollectedHeap::_g1mm");
    uint64_t committed =
        vm_get(vm, figures, "G1MonitoringSupport::_eden_space_committed|G1MonitoringSupport::_eden_committed") +
        vm_get(vm, figures, "G1MonitoringSupport::_survivor_space_committed|G1MonitoringSupport::_survivor_committed") +
        vm_get(vm, figures, "G1MonitoringSupport::_old_gen_committed|G1MonitoringSupport::_old_committed");
    VECTOR_PUSH(out, {"heap", used, committed, 0});
}

const struct collector g1_collector = {
    .name = "G1", .flag = "UseG1GC", .list_spaces = list_spaces, .list_ranges = list_ranges};
