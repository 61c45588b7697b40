jloupe_test_library(agent_natives natives.c)
jloupe_test_library(floor_agent floor_agent.c)
jloupe_system_tests()
