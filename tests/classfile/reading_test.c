#include "classfile/bytecode.h"
#include "classfile/constant_pool.h"
#include "classfile/descriptor.h"
#include "classfile/source_map.h"
#include "classfile/state_machine.h"
#include "support/unit.h"

#include <classfile_constants.h>

START_TEST(lengths_agree_with_the_jdks_table) {
    static const unsigned char expected[] = JVM_OPCODE_LENGTH_INITIALIZER;
    for (int opcode = 0; opcode <= OPCODE_JSR_W; opcode++) {
        uint8_t bytes[8] = {(uint8_t)opcode};
        if (opcode != OPCODE_TABLESWITCH && opcode != OPCODE_LOOKUPSWITCH && opcode != OPCODE_WIDE)
            ck_assert_msg(bytecode_length((struct bytecode){bytes, sizeof bytes}, 0) == expected[opcode], "opcode %d",
                          opcode);
    }
}
END_TEST

START_TEST(jumps_and_handlers_are_found) {
    /* 0 iload_0; 1 tableswitch 5..5 to 26, default 20; 20 wide iinc; 26 goto 0; 29 astore_0; 30 return */
    const uint8_t bytes[] = {26, 170, 0, 0,  0,   0,   0, 19, 0, 0, 0,   5,    0,    0,  0,  5,
                             0,  0,   0, 25, 196, 132, 0, 0,  0, 1, 167, 0xff, 0xe6, 75, 177};
    struct bytecode code = {bytes, sizeof bytes};
    uint8_t *ways = bytecode_ways_in(code);
    ck_assert(ways[0] == BYTECODE_BY_JUMP && ways[20] == BYTECODE_BY_JUMP && !ways[29] &&
              ways[30] == BYTECODE_FROM_PREVIOUS);
    ck_assert(ways[26] == (BYTECODE_BY_JUMP | BYTECODE_FROM_PREVIOUS));
    ck_assert(bytecode_starts_instruction(code, 26) && !bytecode_starts_instruction(code, 21));
    ck_assert(bytecode_runs_straight(code, 20) && !bytecode_runs_straight(code, 26) && bytecode_returns(code, 30));
    ck_assert(!bytecode_length((struct bytecode){bytes, 19}, 1));
    ck_assert(bytecode_may_bypass(code, 20, 26) && !bytecode_may_bypass(code, 1, 26));
    ck_assert(bytecode_may_bypass(code, 1, 30) && !bytecode_may_bypass(code, 0, 30));
    free(ways);
}
END_TEST

START_TEST(a_long_takes_two_pool_entries) {
    const uint8_t bytes[] = "\5abcdefgh\1\0\1A\7\0\3\14\0\3\0\3\11\0\4\0\5";
    struct constant_pool pool;
    struct constant_member member;
    ck_assert(!constant_pool_parse(&pool, bytes, sizeof bytes - 2, 7));
    ck_assert(constant_pool_parse(&pool, bytes, sizeof bytes - 1, 7));
    ck_assert(constant_pool_member(&pool, 6, &member) && constant_text_is(member.owner, "A"));
    ck_assert(!constant_pool_tag(&pool, 2) && !constant_pool_member(&pool, 5, &member) &&
              !constant_pool_member(&pool, 7, &member));
    constant_pool_free(&pool);
}
END_TEST

START_TEST(descriptors_may_hold_parentheses) {
    ck_assert_str_eq(descriptor_result("([[ILa)b;)[J"), "[J");
    ck_assert(!descriptor_length("Lcut") && !descriptor_length("[") && descriptor_length("[[ZI") == 3);
}
END_TEST

START_TEST(a_source_map_gives_lines_by_stratum) {
    struct source_map map;
    int64_t file, line;
    ck_assert(source_map_parse(&map, "SMAP\r\nA.java\r\nJSP\r\n*S JSP\r\n*F\r\n+ 1 a.jsp\r\ndir/a.jsp\r\n2 "
                                     "b.jsp\r\n*L\r\n1#1,5:10,2\r\n7#2:30\r\n9:31\r\n*E\r\n"));
    const struct stratum *stratum = source_map_stratum(&map, "other");
    ck_assert(stratum && stratum->files.count == 2 && !source_map_stratum(&map, "Java"));
    ck_assert_str_eq(stratum->files.items[0].path, "dir/a.jsp");
    ck_assert(stratum->files.items[1].id == 2 && !stratum->files.items[1].path);
    ck_assert(stratum_line(stratum, 19, &file, &line) && file == 1 && line == 5);
    ck_assert(stratum_line(stratum, 31, &file, &line) && file == 2 && line == 9);
    ck_assert(!stratum_line(stratum, 20, &file, &line));
    source_map_free(&map);
}
END_TEST

START_TEST(a_state_machine_is_found_and_no_part_of_one_is_overrun) {
    /* 4 is the method that gives the mark of a suspension, and 8 the field with the state. */
    const uint8_t constants[] = "\1\0\26getCOROUTINE_SUSPENDED\7\0\1\14\0\1\0\1\12\0\2\0\3"
                                "\1\0\5label\7\0\5\14\0\5\0\5\11\0\6\0\7";
    /* 0 invokestatic; 3 astore_2; 4 aload_0; 5 getfield; 8 tableswitch to 32 and 39, default 42; 32 aload_1; aload_2;
     * 34 if_acmpne 40; 37 aload_2; areturn; 39 nop; 40 aload_1; areturn; 42 athrow */
    const uint8_t bytes[] = {184, 0, 4, 77, 42, 180, 0, 8, 170, 0,  0,  0,  0,   0, 0, 34, 0,   0, 0,  0,   0,  0,
                             0,   1, 0, 0,  0,  24,  0, 0, 0,   31, 43, 44, 166, 0, 6, 44, 176, 0, 43, 176, 191};
    struct constant_pool pool;
    struct arena arena = {0};
    ck_assert(constant_pool_parse(&pool, constants, sizeof constants - 1, 9));
    struct bytecode code = {bytes, sizeof bytes};
    struct state_machine machine = state_machine_read(&pool, code, &arena);
    for (size_t index = 0; index < code.size; index++)
        ck_assert(state_machine_owns(&machine, index) == (index < 32 || (index >= 37 && index < 40) || index == 42));
    ck_assert(state_machine_rejoins_at(&machine, 40) && bytecode_may_bypass(code, 32, 40));
    ck_assert(!bytecode_may_bypass(state_machine_unfold(&machine, code, &arena), 32, 40));
    for (size_t damage = 0; damage < sizeof bytes * 256; damage++) {
        uint8_t *copy = memcpy(malloc(sizeof bytes), bytes, sizeof bytes);
        copy[damage / 256] = (uint8_t)damage;
        code.bytes = copy;
        machine = state_machine_read(&pool, code, &arena);
        ck_assert(machine.misuse < code.size && state_machine_unfold(&machine, code, &arena).size == code.size);
        free(copy);
    }
    arena_free(&arena);
    constant_pool_free(&pool);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, lengths_agree_with_the_jdks_table);
    tcase_add_test(tests, jumps_and_handlers_are_found);
    tcase_add_test(tests, a_long_takes_two_pool_entries);
    tcase_add_test(tests, descriptors_may_hold_parentheses);
    tcase_add_test(tests, a_source_map_gives_lines_by_stratum);
    tcase_add_test(tests, a_state_machine_is_found_and_no_part_of_one_is_overrun);
}
