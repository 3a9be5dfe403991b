ferrule_add_model(digits digits/generated/devc.c digits/generated/lib0.c digits/generated/lib1.c)
target_compile_options(digits PRIVATE -w)

add_executable(classify_digit digits/classify_digit.cc)
target_link_libraries(classify_digit PRIVATE ferrule::ferrule)
add_dependencies(classify_digit digits)

ferrule_add_model(toy_driver npu/toy_driver.cc)
file(COPY npu/package DESTINATION .)
foreach(stage before after)
  ferrule_add_model(${stage} npu/cpu_kernels.c)
  set_target_properties(${stage} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/package/${stage})
endforeach()
add_executable(run_npu_pipeline npu/run_npu_pipeline.cc)
target_link_libraries(run_npu_pipeline PRIVATE ferrule::ferrule_shared)
target_link_libraries(toy_driver PRIVATE ferrule::ferrule_shared)
add_dependencies(run_npu_pipeline toy_driver before after)
