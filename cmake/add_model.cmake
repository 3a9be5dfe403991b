# ferrule_add_model(TARGET [LINKED [PREFIX prefix]] SOURCES...)
#
# Compiles a compiler's generated host code, as C sources or objects, into a loadable library. It is
# linked against no runtime: whichever one loads it supplies the TVM* functions.
#
# With LINKED, a program links TARGET instead and finds it with Module::SystemLib(prefix). Its
# symbols are made local, so models that use the same names can live in one program.
function(ferrule_add_model target)
  cmake_parse_arguments(PARSE_ARGV 1 arg LINKED PREFIX "")
  set(includes $<TARGET_PROPERTY:ferrule::headers,INTERFACE_INCLUDE_DIRECTORIES>)
  if(NOT arg_LINKED)
    add_library(${target} MODULE ${arg_UNPARSED_ARGUMENTS})
    target_include_directories(${target} PRIVATE ${includes})
    target_link_libraries(${target} PRIVATE m)
    set_target_properties(${target} PROPERTIES PREFIX "" C_STANDARD 11)
    if(NOT arg_UNPARSED_ARGUMENTS MATCHES "\\.(c|cc|cpp)(;|$)")
      set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    endif()
    return()
  endif()

  if(NOT "${arg_PREFIX}" MATCHES "^[A-Za-z0-9_]*$")
    message(FATAL_ERROR "The prefix '${arg_PREFIX}' may hold only letters, digits and _")
  endif()
  # Symbols are renamed in machine code, so link-time optimisation stops here.
  set(code ${target}_code)
  add_library(${code} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${code} PRIVATE ${includes})
  target_compile_options(${code} PRIVATE -fno-lto -w)
  set_target_properties(${code} PROPERTIES C_STANDARD 11 LINKER_LANGUAGE C
    POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)

  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}_linked.o)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/isolate_model.cmake)
  add_custom_command(OUTPUT ${object} DEPENDS ${code} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DARCHIVE=$<TARGET_FILE:${code}> -DOBJECT=${object}
      -DPREFIX=${arg_PREFIX} -DCOMPILER=${CMAKE_C_COMPILER} "-DFLAGS=${CMAKE_C_FLAGS}"
      -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY} -P ${script})
  add_library(${target} INTERFACE ${object})
  target_sources(${target} INTERFACE ${object})
  target_link_libraries(${target} INTERFACE m)
endfunction()
