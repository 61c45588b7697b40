#include "target/arch/arch.h"

#include "base/macros.h"

const struct arch *arch_for_machine(int elf_machine) {
    static const struct arch *const all[] = {&arch_x86_64};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i]->elf_machine == elf_machine)
            return all[i];
    }
    return NULL;
}
