#include "hotspot/arch/cpu.h"

const struct cpu *cpu_for(const struct arch *arch) {
    return arch == &arch_x86_64 ? &cpu_x86_64 : NULL;
}
