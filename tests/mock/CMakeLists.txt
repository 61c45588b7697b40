# A host for expressions that needs no JVM.
add_library(mock STATIC mock.c mock_classes.c mock_scene.c)
target_include_directories(mock PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(mock PUBLIC expr)
