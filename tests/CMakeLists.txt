include(${PROJECT_SOURCE_DIR}/3rdparty/googletest.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cc)
add_executable(ferrule_tests ${sources} support/support.cc)
ferrule_own_code(ferrule_tests)
target_include_directories(ferrule_tests PRIVATE .)
target_compile_definitions(ferrule_tests PRIVATE
  FERRULE_FIXTURES="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
  FERRULE_FIXTURE_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_compile_options(ferrule_tests PRIVATE -O0)
# An ordinary static link that exports nothing, so libraries have to be bound to us by the loader.
target_link_libraries(ferrule_tests PRIVATE ferrule::tooling dmlc::headers GTest::gmock_main)
target_link_options(ferrule_tests PRIVATE LINKER:--gc-sections)
add_dependencies(ferrule_tests digits)
add_test(NAME unit COMMAND ferrule_tests --gtest_brief=1)

# The TRIX driver, against a stand-in for the vendor's library.
add_executable(ferrule_trix_tests npu/trix_with_stand_in.cc ${PROJECT_SOURCE_DIR}/${trix_driver})
ferrule_own_code(ferrule_trix_tests)
target_include_directories(ferrule_trix_tests PRIVATE .)
target_include_directories(ferrule_trix_tests SYSTEM PRIVATE npu/npu_engine)
target_link_libraries(ferrule_trix_tests PRIVATE ferrule::ferrule GTest::gmock_main)
if(NOT TARGET npu_engine::npu_engine)
  add_test(NAME trix COMMAND ferrule_trix_tests --gtest_brief=1)
endif()

add_executable(run_repeatedly npu/run_repeatedly.cc)
target_link_libraries(run_repeatedly PRIVATE ferrule::ferrule)

add_executable(count_allocations relax/count_allocations.cc support/support.cc)
ferrule_own_code(count_allocations)
target_include_directories(count_allocations PRIVATE .)
target_compile_definitions(count_allocations PRIVATE FERRULE_FIXTURES="")
target_link_libraries(count_allocations PRIVATE ferrule::tooling GTest::gmock)

add_subdirectory(fixtures)
add_subdirectory(embedding)
add_subdirectory(fuzz)

# ferrule::core alone, from C, as a program written for libtvm_runtime.so links.
add_executable(ferrule_c_embedder host/c_embedder.c)
target_link_libraries(ferrule_c_embedder PRIVATE ferrule::core_shared)
add_test(NAME c_embedder COMMAND ferrule_c_embedder $<TARGET_FILE:kernels>)

foreach(release tvm-0.9 tvm-0.19)
  set(target ferrule_linked_${release})
  add_executable(${target} host/linked_corpus.cc)
  ferrule_own_code(${target})
  target_include_directories(${target} PRIVATE .)
  target_compile_definitions(${target} PRIVATE FERRULE_RELEASE="${release}")
  target_link_libraries(${target} PRIVATE ferrule::tooling GTest::gmock_main)
  add_test(NAME linked_${release} COMMAND ${target} --gtest_brief=1)
  if(FERRULE_CORPUS)
    set(graph ${FERRULE_CORPUS}/models/${release}/system_lib_graph)
    target_sources(${target} PRIVATE ${graph}/lib0.o ${graph}/devc.o
      ${FERRULE_CORPUS}/models/tvm-0.19/system_lib_prefix/lib0.o)
    set_tests_properties(linked_${release} PROPERTIES ENVIRONMENT FERRULE_CORPUS=${FERRULE_CORPUS})
  else()
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    set_tests_properties(linked_${release} PROPERTIES DISABLED ON)
  endif()
endforeach()
