# With the example's, these are three AOT models that define the same symbols.
set(digits ${PROJECT_SOURCE_DIR}/apps/examples/digits/generated)
ferrule_add_model(first_digits LINKED PREFIX first_ ${digits}/devc.c ${digits}/lib0.c ${digits}/lib1.c)
ferrule_add_model(linked_aot LINKED PREFIX second_ ../fixtures/aot_model.c)
ferrule_add_model(linked_slots LINKED PREFIX slots_ ../fixtures/kernels.c)
target_compile_definitions(linked_slots_code PRIVATE VERSION=5 USE_SLOTS)
target_link_libraries(ferrule_tests PRIVATE first_digits linked_aot linked_slots linked_digits)

add_library(host_plugin MODULE host_plugin.cc)
target_link_libraries(host_plugin PRIVATE ferrule::ferrule)
set_target_properties(host_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_executable(reload_plugin reload_plugin.cc)
target_link_libraries(reload_plugin PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_test(NAME reload_plugin COMMAND reload_plugin $<TARGET_FILE:host_plugin> $<TARGET_FILE:digits>
  $<TARGET_FILE:kernels>)
# ThreadSanitizer guesses the size of a plug-in's thread-local block, and now and then wrongly.
set_tests_properties(reload_plugin PROPERTIES ENVIRONMENT TSAN_OPTIONS=intercept_tls_get_addr=0)
