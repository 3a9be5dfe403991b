include(${PROJECT_SOURCE_DIR}/3rdparty/benchmark.cmake)
set(FERRULE_TVM_FFI_DIR "" CACHE PATH "The tvm_ffi Python package, to time beside Ferrule")

ferrule_add_model(bench_kernels kernels.c)
target_compile_definitions(bench_kernels PRIVATE NAME=identity)

ferrule_add_model(bench_ffi_kernels ffi_kernels.c)

# Shared libraries on both sides, as tvm-ffi has no other.
add_executable(core_bench core_bench.cc)
target_link_libraries(core_bench PRIVATE ferrule::core_shared benchmark::benchmark)
target_compile_definitions(core_bench PRIVATE BENCH_KERNELS="$<TARGET_FILE:bench_kernels>")
# A loop of a few cycles otherwise depends on where it happens to fall in a cache line.
set(steady -falign-functions=64 -falign-loops=64)
target_compile_options(core_bench PRIVATE ${steady})
add_dependencies(core_bench bench_kernels)

if(FERRULE_TVM_FFI_DIR)
  ferrule_add_model(bench_tvm_ffi_kernels kernels.c)
  target_compile_definitions(bench_tvm_ffi_kernels PRIVATE NAME=__tvm_ffi_identity)
  add_library(core_tvm_ffi OBJECT EXCLUDE_FROM_ALL core_tvm_ffi.cc)
  target_include_directories(core_tvm_ffi SYSTEM PRIVATE ${FERRULE_TVM_FFI_DIR}/include)
  target_compile_options(core_tvm_ffi PRIVATE ${steady})
  target_link_libraries(core_tvm_ffi PUBLIC benchmark::benchmark
    ${FERRULE_TVM_FFI_DIR}/lib/libtvm_ffi.so)
  target_link_libraries(core_bench PRIVATE core_tvm_ffi)
  target_compile_definitions(core_bench PRIVATE
    BENCH_TVM_FFI_KERNELS="$<TARGET_FILE:bench_tvm_ffi_kernels>")
  add_dependencies(core_bench bench_tvm_ffi_kernels)
endif()

add_executable(model_bench model_bench.cc deployment.cc direct_calls.cc)
add_executable(graph_tool graph_tool.cc)
foreach(target model_bench graph_tool)
  ferrule_own_code(${target})
  target_link_libraries(${target} PRIVATE ferrule::tooling benchmark::benchmark)
endforeach()

set(programs core_bench model_bench graph_tool)
set_target_properties(${programs} PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(benchmarks DEPENDS ${programs} bench_ffi_kernels digits)
