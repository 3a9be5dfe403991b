# Builds as part of Ferrule, or on its own against an installed one.
cmake_minimum_required(VERSION 3.24)
project(ferrule_examples C CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(ferrule REQUIRED)
  enable_testing()
endif()

# Runs an example as a test, which passes if it prints `expected`.
function(check_example target expected)
  add_test(NAME ${target} COMMAND ${target} ${ARGN})
  set_tests_properties(${target} PROPERTIES PASS_REGULAR_EXPRESSION ${expected})
endfunction()

set(digits_code digits/generated/devc.c digits/generated/lib0.c digits/generated/lib1.c)
ferrule_add_model(digits ${digits_code})
target_compile_options(digits PRIVATE -w)

add_executable(classify_digit digits/classify_digit.cc)
target_link_libraries(classify_digit PRIVATE ferrule::ferrule)
add_dependencies(classify_digit digits)
check_example(classify_digit "This is a 7" $<TARGET_FILE:digits>)

add_executable(classify_in_c digits/classify_in_c.c)
target_link_libraries(classify_in_c PRIVATE ferrule::ferrule_shared)
set_target_properties(classify_in_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
check_example(classify_in_c "This is a 7" $<TARGET_FILE:digits>)

ferrule_add_model(linked_digits LINKED PREFIX digits_ ${digits_code})
add_executable(classify_linked digits/classify_linked.cc)
target_link_libraries(classify_linked PRIVATE linked_digits ferrule::ferrule)
target_link_options(classify_linked PRIVATE LINKER:--gc-sections)
check_example(classify_linked "This is a 7")

add_executable(new_module_kind module_kind/lookup_table.cc)
target_link_libraries(new_module_kind PRIVATE ferrule::ferrule)
check_example(new_module_kind "The square of 12 is 144" squares.frl)

ferrule_add_model(calls_host host_function/generated/lib0.c)
target_compile_options(calls_host PRIVATE -w)
add_executable(host_function host_function/register_function.cc)
target_link_libraries(host_function PRIVATE ferrule::core)
check_example(host_function "The kernel reports step 3" $<TARGET_FILE:calls_host>)

ferrule_add_model(toy_driver npu/toy_driver.cc)
target_link_libraries(toy_driver PRIVATE ferrule::ferrule_shared)
file(COPY npu/package DESTINATION .)
foreach(stage before after)
  ferrule_add_model(${stage} npu/cpu_kernels.c)
  set_target_properties(${stage} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/package/${stage})
endforeach()
add_executable(run_npu_pipeline npu/run_npu_pipeline.cc)
target_link_libraries(run_npu_pipeline PRIVATE ferrule::ferrule_shared)
add_dependencies(run_npu_pipeline toy_driver before after)
check_example(run_npu_pipeline "^The weighted sum is 30\n$" $<TARGET_FILE:toy_driver> package)
