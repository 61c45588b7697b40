/* Stacks laid out as HotSpot lays them out on each CPU. They are all that is checked of JDK 21 and later on PPC64. */
#include "cross/constructed.h"
#include "hotspot/arch/cpu.h"
#include "hotspot/frames/continuation.h"
#include "hotspot/frames/frame_guess.h"
#include "hotspot/gc/collector.h"
#include "support/unit.h"

/* In words, and spelled out apart from the tables under test. */
static const struct cpu_layout {
    const struct arch *arch;
    int release;
    int fp_below_caller, pc_at_sp, fp_at_sp;
    int method, bcp, locals, last_sp, sender_sp, call_wrapper, entry_flags;
    /* From the assembler: do nothing, allocate 48 bytes, save the link; and load it, free them, return. */
    uint32_t prologue[3], epilogue[4];
} layouts[] = {
    {&arch_aarch64,
     25,
     2,
     -1,
     -2,
     -3,
     -9,
     -8,
     -2,
     -1,
     -8,
     4,
     {0xd503201f, 0xd100c3ff, 0xa9027bfd},
     {0xd503201f, 0xa9427bfd, 0x9100c3ff, 0xd65f03c0}},
    {&arch_aarch64,
     8,
     2,
     -1,
     -2,
     -3,
     -7,
     -6,
     -2,
     -1,
     -8,
     4,
     {0xd503201f, 0xd100c3ff, 0xa9027bfd},
     {0xd503201f, 0xa9427bfd, 0x9100c3ff, 0xd65f03c0}},
    {&arch_riscv64,
     25,
     0,
     -1,
     -2,
     -5,
     -11,
     -10,
     -4,
     -3,
     -10,
     4,
     {0x00010001, 0xfd010113, 0x02113423},
     {0x00000013, 0x000170a2, 0x00016145, 0x00018082}},
    {&arch_ppc64,
     8,
     0,
     2,
     0,
     -12,
     -8,
     -11,
     -7,
     -4,
     -40,
     15,
     {0x7e8802a6, 0xf821ffd1, 0xfa810040},
     {0xea810040, 0x7e8803a6, 0x38210030, 0x4e800020}},
    {&arch_ppc64,
     21,
     0,
     2,
     0,
     -13,
     -8,
     -11,
     -7,
     -4,
     -40,
     15,
     {0x7e8802a6, 0xf821ffd1, 0xfa810040},
     {0xea810040, 0x7e8803a6, 0x38210030, 0x4e800020}},
    {&arch_ppc64,
     25,
     0,
     2,
     0,
     -13,
     -8,
     -11,
     -7,
     -4,
     -4,
     15,
     {0x7e8802a6, 0xf821ffd1, 0xfa810040},
     {0xea810040, 0x7e8803a6, 0x38210030, 0x4e800020}},
};

/* The stack grows by a frame at a time. These are of its youngest. */
static const struct cpu_layout *cpu;
static struct frame top;
static struct frame_walk walk;
static bool is_in_chunk;

static void put(uint64_t base, int words, uint64_t value) {
    put_word(base + 8 * (int64_t)words, value);
}

/* Writes what a callee finds at the sp of its caller. */
static void link_top(void) {
    uint64_t fp_slot = top.sp + 8 * (int64_t)cpu->fp_at_sp;
    put(top.sp, cpu->pc_at_sp, top.pc);
    put_word(fp_slot, is_in_chunk ? (top.fp - fp_slot) / 8 : top.fp);
}

static void push(enum piece piece, uint64_t bytes) {
    top = (struct frame){
        .pc = return_into(piece), .sp = top.sp - bytes, .fp = top.sp - 8 * (int64_t)cpu->fp_below_caller};
    link_top();
}

static void push_interpreted(enum piece method, int bci) {
    uint64_t sender_sp = top.sp;
    top.sp -= 32; /* The caller is stretched to hold the locals. */
    link_top();
    push(INTERPRETER, LARGE_FRAME_BYTES);
    put(top.fp, cpu->method, method_of(method));
    put(top.fp, cpu->bcp, BYTECODES + bci);
    put(top.fp, cpu->locals, (sender_sp - top.fp) / 8);
    put(top.fp, cpu->last_sp, (uint64_t)-20);
    put(top.fp, cpu->sender_sp, is_in_chunk ? (sender_sp - top.fp) / 8 : sender_sp);
}

static void put_anchor(uint64_t anchor) {
    put_word(anchor + ANCHOR_SP, top.sp);
    put_word(anchor + ANCHOR_PC, top.pc);
    put_word(anchor + ANCHOR_FP, cpu->arch == &arch_ppc64 ? 0 : top.fp);
}

/* Native frames, and then the stub through which they call Java. */
static void push_entry(void) {
    uint64_t wrapper = (top.sp ? top.sp : STACK_HIGH) - 256;
    put_word(wrapper, THREAD);
    put_anchor(wrapper + WRAPPER_ANCHOR);
    top.sp = wrapper - 256;
    push(CALL_STUB, 512);
    put(top.fp, cpu->call_wrapper, wrapper);
}

static void push_upcall(void) {
    put_anchor(top.sp - 512 - LARGE_FRAME_BYTES + UPCALL_ANCHOR);
    top.sp -= 512;
    push(UPCALL_STUB, LARGE_FRAME_BYTES);
}

static void begin(int index) {
    cpu = &layouts[index];
    top = (struct frame){0};
    is_in_chunk = false;
    walk = (struct frame_walk){.vm = constructed_vm(cpu->arch, cpu->release),
                               .thread = THREAD,
                               .stack_low = STACK_LOW,
                               .stack_high = STACK_HIGH};
    push_entry();
    push_interpreted(OUTER, 7);
}

static void end(void) {
    VECTOR_FREE(&walk.frames);
    constructed_vm_close(walk.vm);
}

static void expect_frames(const char *expected) {
    struct buffer text = {0};
    VECTOR_EACH (frame, &walk.frames) {
        if (frame->location)
            buffer_printf(&text, "%s@%d ", frame->location->method->name, frame->location->bci);
        else
            buffer_printf(&text, "%s ", frame->site->blob->name);
    }
    ck_assert_str_eq(buffer_string(&text), expected);
    buffer_free(&text);
    walk.frames.count = 0;
}

static const char *walk_from_top(void) {
    put_anchor(THREAD + 64);
    return frame_walk_from_anchor(&walk, THREAD + 64);
}

START_TEST(walks_through_every_kind_of_frame) {
    begin(_i);
    push(OUTER, COMPILED_FRAME_BYTES);
    push_interpreted(INNER, 3);
    push_upcall();
    push(INNER, COMPILED_FRAME_BYTES);
    push_entry();
    push_interpreted(INNER, 99);
    ck_assert_pstr_eq(walk_from_top(), NULL);
    expect_frames("inner@99 entry inner upcall inner@3 outer outer@7 entry ");

    put(top.fp, cpu->method, 0);
    ck_assert_ptr_nonnull(walk_from_top());
    end();
}

START_TEST(an_interpreted_callee_may_lie_in_its_callers_operand_stack) {
    begin(_i);
    push_interpreted(INNER, 3);
    put(top.fp, cpu->sender_sp, top.sp - 64);
    if (cpu->arch == &arch_ppc64) {
        ck_assert_ptr_nonnull(walk_from_top());
    } else {
        ck_assert_pstr_eq(walk_from_top(), NULL);
        expect_frames("inner@3 outer@7 entry ");
    }
    end();
}

START_TEST(goes_on_in_the_chunk_of_a_partly_thawed_continuation) {
    begin(_i);
    push(ENTER_SPECIAL, LARGE_FRAME_BYTES);
    struct frame entry = top;
    put_word(THREAD, entry.sp);
    put(entry.sp, cpu->entry_flags, CONTINUATION_ENTRY_IS_VIRTUAL_THREAD);

    is_in_chunk = true;
    top.sp = CHUNK + 2048;
    uint64_t bottom = top.sp + 8 * (int64_t)MAX_OF(cpu->pc_at_sp * 2, 0); /* On PPC64, with its caller's header. */
    push(OUTER, COMPILED_FRAME_BYTES);
    push_interpreted(OUTER, 1);
    push_interpreted(INNER, 2);
    push(INNER, COMPILED_FRAME_BYTES);
    set_chunk(top.sp, bottom);

    is_in_chunk = false;
    top = entry;
    top.pc = return_into(RETURN_BARRIER);
    link_top();
    push(INNER, COMPILED_FRAME_BYTES);
    continuation_find_entries(&walk, 1);
    ck_assert_uint_eq(walk.virtual_entry, entry.sp);
    ck_assert_pstr_eq(walk_from_top(), NULL);
    ck_assert_pstr_eq(walk.problem, NULL);
    expect_frames("inner inner inner@2 outer@1 outer enterSpecial outer@7 entry ");
    end();
}

/* With one local or none, a frame of RISC-V ends at its fp or a word above. */
START_TEST(a_chunk_may_end_with_an_interpreted_frame) {
    begin(_i);
    is_in_chunk = true;
    for (int64_t locals = 0; locals < 3; locals++) {
        top.sp = CHUNK + 2048;
        uint64_t first_local = top.sp - 32 + 8 * (MAX_OF(cpu->pc_at_sp * 2, 0) + locals - 1);
        push_interpreted(OUTER, 1);
        put(top.fp, cpu->locals, (uint64_t)((int64_t)(first_local - top.fp) / 8));
        set_chunk(top.sp, first_local + 8);
        ck_assert_pstr_eq(frame_walk_chunk(&walk, CHUNK), NULL);
        ck_assert_uint_eq(frame_interpreter_pointer(walk.vm, top.fp, walk.vm->runtime.slots->locals), first_local);
        expect_frames("outer@1 ");
    }
    end();
}

static void expect_top_frame(uint64_t pc, uint64_t sp, uint64_t fp, uint64_t link) {
    struct registers registers = {.pc = pc, .link = link};
    register_set(&registers, cpu->arch->fp_register, fp);
    register_set(&registers, cpu->arch->sp_register, sp);
    ck_assert(frame_guess_top(&walk, &registers));
    expect_frames("inner outer outer outer@7 entry ");
}

/* Frames of one size, and old return addresses in the link register and on the stack, make wrong guesses walk well. */
START_TEST(finds_the_caller_at_each_instruction_of_a_compiled_method) {
    begin(_i);
    push(OUTER, COMPILED_FRAME_BYTES);
    push(OUTER, COMPILED_FRAME_BYTES);
    struct frame caller = top;
    push(INNER, COMPILED_FRAME_BYTES);
    uint64_t start = code_of(INNER), epilogue = return_into(INNER) + 8, old = return_into(INNER);
    put_bytes(start, cpu->prologue, sizeof cpu->prologue);
    put_bytes(epilogue, cpu->epilogue, sizeof cpu->epilogue);

    put(caller.sp, cpu->pc_at_sp, old);
    expect_top_frame(start, caller.sp, caller.fp, caller.pc);
    expect_top_frame(start + 4, caller.sp, caller.fp, caller.pc);
    expect_top_frame(start + 8, top.sp, caller.fp, caller.pc);
    put(caller.sp, cpu->pc_at_sp, caller.pc);
    expect_top_frame(start + 12, top.sp, caller.fp, caller.pc);
    expect_top_frame(old, top.sp, 0, old);
    expect_top_frame(epilogue + 4, top.sp, 0, old);
    expect_top_frame(epilogue + 8, top.sp, caller.fp, caller.pc);
    expect_top_frame(epilogue + 12, caller.sp, caller.fp, caller.pc);
    end();
}

START_TEST(warns_of_what_no_real_jvm_has_tested) {
    begin(_i);
    walk.vm->runtime.collector = &serial_collector;
    cpu_warn_if_unverified(walk.vm);
    bool is_verified = cpu->release == 25 && cpu->arch != &arch_ppc64;
    ck_assert_uint_eq(walk.vm->warnings->texts.count, !is_verified);
    walk.vm->runtime.collector = &shenandoah_collector;
    cpu_warn_if_unverified(walk.vm);
    ck_assert_uint_eq(walk.vm->warnings->texts.count, !is_verified + 1);
    VECTOR_EACH (text, &walk.vm->warnings->texts)
        ck_assert(strstr(*text, "is unverified") && strstr(*text, cpu->arch->name));
    ck_assert(!walk.vm->warnings->is_partial);
    end();
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, walks_through_every_kind_of_frame, 0, COUNT_OF(layouts));
    tcase_add_loop_test(tests, an_interpreted_callee_may_lie_in_its_callers_operand_stack, 0, COUNT_OF(layouts));
    tcase_add_loop_test(tests, goes_on_in_the_chunk_of_a_partly_thawed_continuation, 0, COUNT_OF(layouts));
    tcase_add_loop_test(tests, a_chunk_may_end_with_an_interpreted_frame, 0, COUNT_OF(layouts));
    tcase_add_loop_test(tests, finds_the_caller_at_each_instruction_of_a_compiled_method, 0, COUNT_OF(layouts));
    tcase_add_loop_test(tests, warns_of_what_no_real_jvm_has_tested, 0, COUNT_OF(layouts));
}
