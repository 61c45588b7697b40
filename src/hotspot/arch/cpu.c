#include "hotspot/arch/cpu.h"

static const struct cpu *cpu_for(const struct arch *arch) {
    return arch == &arch_aarch64   ? &cpu_aarch64
           : arch == &arch_ppc64   ? &cpu_ppc64
           : arch == &arch_riscv64 ? &cpu_riscv64
                                   : &cpu_x86_64;
}

void cpu_choose(struct vm *vm) {
    vm->cpu = cpu_for(vm->target->arch);
    vm->slots = vm->release >= 9 || !vm->cpu->slots_of_jdk8.method ? &vm->cpu->slots : &vm->cpu->slots_of_jdk8;
    if (vm->release >= 0 && vm->release < 32 && vm->cpu->tested_releases >> vm->release & 1)
        return;
    struct buffer tested = {0};
    for (int release = 0; release < 32; release++) {
        if (vm->cpu->tested_releases >> release & 1)
            buffer_printf(&tested, "%s%d", tested.length ? ", " : "", release);
    }
    warn_remark(vm->warnings,
                "JDK %d on %s is unverified: it is not among the tested releases (%s); check what you read here",
                vm->release, vm->target->arch->name, buffer_string(&tested));
    buffer_free(&tested);
}
