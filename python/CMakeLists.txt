find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
include(${PROJECT_SOURCE_DIR}/3rdparty/nanobind.cmake)

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
nanobind_add_module(ferrule_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN ferrule ${sources})
ferrule_own_code(ferrule_python)
target_compile_definitions(ferrule_python PRIVATE FERRULE_VERSION="${PROJECT_VERSION}")
target_compile_options(ferrule_python PRIVATE -fno-plt)
target_link_libraries(ferrule_python PRIVATE ferrule_core_objects ferrule_model_objects Python::NumPy)
set_target_properties(ferrule_python PROPERTIES OUTPUT_NAME _native VISIBILITY_INLINES_HIDDEN ON)
# No TVM* name is exported, since real TVM may share the process. C++ plug-ins get the C++ API.
ferrule_export_only(ferrule_python ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(SKBUILD)
  install(TARGETS ferrule_python DESTINATION ferrule COMPONENT python)
  install(TARGETS ferrule_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
