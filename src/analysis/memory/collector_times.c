#include "analysis/memory/collector_times.h"

#include "base/arena.h"
#include "base/cstring.h"

static const struct counter *find_counter(const counter_list *counters, const char *name) {
    VECTOR_EACH (counter, counters) {
        if (string_equals(counter->name, name))
            return counter;
    }
    return NULL;
}

struct collector_times collector_times_find(const struct jvm_facts *jvm, const counter_list *counters) {
    struct collector_times times = {0};
    struct arena arena = {0};
    const struct counter *frequency = find_counter(counters, "sun.os.hrt.frequency");
    const struct counter *start = find_counter(counters, "sun.rt.createVmBeginTime");
    if (start && start->number > 0 && jvm->time > start->number / 1000)
        times.uptime = (double)jvm->time - (double)start->number / 1e3;
    for (int i = 0; i < MOST_COLLECTORS && frequency && frequency->number > 0; i++) {
        const struct counter *name = find_counter(counters, arena_printf(&arena, "sun.gc.collector.%d.name", i));
        const struct counter *runs = find_counter(counters, arena_printf(&arena, "sun.gc.collector.%d.invocations", i));
        const struct counter *ticks = find_counter(counters, arena_printf(&arena, "sun.gc.collector.%d.time", i));
        if (name && name->text && runs && ticks)
            times.collectors[times.count++] =
                (struct collector_time){name->text, runs->number, (double)ticks->number / (double)frequency->number};
    }
    arena_free(&arena);
    return times;
}
