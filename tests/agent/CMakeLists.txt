jloupe_test_library(agent_natives natives.c)
jloupe_system_tests()

jloupe_unit_tests(jdwp)
target_sources(agent_gate_test PRIVATE ../../src/agent/gate/gate.c ../../src/agent/jvm/jvm.c)
target_include_directories(agent_gate_test SYSTEM PRIVATE ${JVMTI_INCLUDE} ${JVMTI_INCLUDE}/linux)
