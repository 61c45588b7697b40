#include "target/arch/arch.h"

#include "base/macros.h"

const struct arch *arch_for_machine(int elf_machine) {
    static const struct arch *const all[] = {&arch_x86_64, &arch_aarch64, &arch_ppc64, &arch_riscv64};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i]->elf_machine == elf_machine)
            return all[i];
    }
    return NULL;
}

const struct arch *arch_of_host(void) {
#if !defined(__LP64__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    return NULL;
#elif defined(__x86_64__)
    return &arch_x86_64;
#elif defined(__aarch64__)
    return &arch_aarch64;
#elif defined(__powerpc64__)
    return &arch_ppc64;
#elif defined(__riscv)
    return &arch_riscv64;
#else
    return NULL;
#endif
}
