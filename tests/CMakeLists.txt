include(${PROJECT_SOURCE_DIR}/3rdparty/googletest.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cc)
add_executable(ferrule_tests ${sources} support/support.cc)
ferrule_own_code(ferrule_tests)
target_include_directories(ferrule_tests PRIVATE .)
target_compile_definitions(ferrule_tests PRIVATE
  FERRULE_FIXTURES="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
target_compile_options(ferrule_tests PRIVATE -O0)
# An ordinary static link that exports nothing, so libraries have to be bound to us by the loader.
target_link_libraries(ferrule_tests PRIVATE ferrule::ferrule dmlc::headers GTest::gmock_main)
target_link_options(ferrule_tests PRIVATE LINKER:--gc-sections)
add_dependencies(ferrule_tests digits)
add_test(NAME unit COMMAND ferrule_tests --gtest_brief=1)

add_subdirectory(fixtures)

# ferrule::core alone, from C, as a program written for libtvm_runtime.so links.
add_executable(ferrule_c_embedder host/c_embedder.c)
target_link_libraries(ferrule_c_embedder PRIVATE ferrule::core_shared)
add_test(NAME c_embedder COMMAND ferrule_c_embedder $<TARGET_FILE:kernels>)
