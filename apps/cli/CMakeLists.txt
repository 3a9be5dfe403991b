include(${PROJECT_SOURCE_DIR}/3rdparty/cli11.cmake)
include(${PROJECT_SOURCE_DIR}/3rdparty/nlohmann_json.cmake)

add_executable(ferrule_cli bench.cc command_line.cc common.cc compare.cc inspect.cc main.cc pack.cc plan.cc
  run.cc)
ferrule_own_code(ferrule_cli)
target_compile_definitions(ferrule_cli PRIVATE FERRULE_VERSION="${PROJECT_VERSION}")
# The whole runtime is linked in and exported, so that libraries loaded with --module share it.
target_link_libraries(ferrule_cli PRIVATE ferrule_core_objects ferrule_model_objects
  ferrule_tooling_objects CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(ferrule_cli PROPERTIES OUTPUT_NAME ferrule ENABLE_EXPORTS ON
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
