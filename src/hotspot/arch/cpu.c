#include "hotspot/arch/cpu.h"

#include "base/cstring.h"
#include "hotspot/gc/collector.h"

static const struct cpu *cpu_for(const struct arch *arch) {
    return arch == &arch_aarch64   ? &cpu_aarch64
           : arch == &arch_ppc64   ? &cpu_ppc64
           : arch == &arch_riscv64 ? &cpu_riscv64
                                   : &cpu_x86_64;
}

void cpu_choose(struct vm *vm) {
    vm->runtime.cpu = cpu_for(vm->target->arch);
    vm->runtime.slots = vm->runtime.has.mirror_in_frames || !vm->runtime.cpu->slots_of_jdk8.method
                            ? &vm->runtime.cpu->slots
                            : &vm->runtime.cpu->slots_of_jdk8;
}

static bool covers_collector(const struct verified_release *verified, const char *name) {
    for (size_t i = 0; i < COUNT_OF(verified->collectors) && verified->collectors[i]; i++) {
        if (string_equals(verified->collectors[i], name))
            return true;
    }
    return !verified->collectors[0];
}

void cpu_warn_if_unverified(struct vm *vm) {
    const struct verified_release *verified = vm->runtime.cpu->verified;
    while (verified->release && verified->release != vm->runtime.release)
        verified++;
    if (!verified->release || !covers_collector(verified, vm->runtime.collector->name))
        warn_remark(vm->warnings,
                    "JDK %d with %s on %s is unverified: no such JVM is among those tested; check what you read here",
                    vm->runtime.release, vm->runtime.collector->name, vm->target->arch->name);
}
