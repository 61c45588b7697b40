#include "hotspot/gc/collector.h"

enum {
    MOST_REGIONS = 1 << 22
};

static void list_spaces(struct vm *vm, heap_space_list *out) {
    uint64_t table = collected_heap(vm) + vm_offset(vm, "G1CollectedHeap::_hrm") +
                     vm_offset(vm, "G1HeapRegionManager::_regions|HeapRegionManager::_regions");
    uint64_t regions = vm_get(vm, table, "G1HeapRegionTable::_base"),
             count = vm_get(vm, table, "G1HeapRegionTable::_length");
    uint64_t used = 0;
    for (uint64_t i = 0; i < MIN_OF(count, MOST_REGIONS); i++) {
        uint64_t region = vm_word(vm, regions + i * 8);
        if (region)
            used +=
                vm_get(vm, region,
                       "G1HeapRegion::_top|HeapRegion::_top|G1ContiguousSpace::_top|G1OffsetTableContigSpace::_top") -
                vm_get(vm, region, "G1HeapRegion::_bottom|HeapRegion::_bottom|Space::_bottom");
    }
    /* Regions that were given back keep their records, so the committed size comes from the monitoring figures. */
    uint64_t figures = vm_get(vm, collected_heap(vm), "G1CollectedHeap::_monitoring_support|G1CollectedHeap::_g1mm");
    uint64_t committed =
        vm_get(vm, figures, "G1MonitoringSupport::_eden_space_committed|G1MonitoringSupport::_eden_committed") +
        vm_get(vm, figures, "G1MonitoringSupport::_survivor_space_committed|G1MonitoringSupport::_survivor_committed") +
        vm_get(vm, figures, "G1MonitoringSupport::_old_gen_committed|G1MonitoringSupport::_old_committed");
    VECTOR_PUSH(out, {"heap", used, committed});
}

const struct collector g1_collector = {.name = "G1", .flag = "UseG1GC", .list_spaces = list_spaces};
