# Helpers that give every target the same settings.

function(ferrule_header_library name include_dir)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${name} INTERFACE ${include_dir})
endfunction()

# NAME::headers, from the system if it has `header`, or else from `folder` of the repository.
function(ferrule_headers_of name header repository tag folder)
  string(TOUPPER FERRULE_${name}_INCLUDE_DIR found)
  find_path(${found} ${header})
  if(${found})
    ferrule_header_library(${name}::headers ${${found}})
    return()
  endif()
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag}
    SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
  ferrule_header_library(${name}::headers ${${name}_SOURCE_DIR}/${folder})
endfunction()

# Warnings and private headers, for all of the project's own code.
function(ferrule_own_code target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<BOOL:${FERRULE_WERROR}>:-Werror>)
endfunction()

# Compiles the sources under the named folders of src/, once for all the libraries that hold them.
function(ferrule_objects target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;FILES;EXCLUDE")
  set(sources ${arg_FILES})
  foreach(folder ${arg_FOLDERS})
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/${folder}/*.cc)
    list(APPEND sources ${found})
  endforeach()
  if(arg_EXCLUDE)
    list(REMOVE_ITEM sources ${arg_EXCLUDE})
  endif()
  add_library(${target} OBJECT ${sources})
  ferrule_own_code(${target})
  target_link_libraries(${target} PUBLIC ferrule_headers)
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections
    -fno-semantic-interposition -fno-plt)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Makes ferrule::NAME (static) and ferrule::NAME_shared from object libraries.
function(ferrule_libraries name file_name)
  add_library(ferrule_${name} STATIC)
  add_library(ferrule_${name}_shared SHARED)
  foreach(variant ${name} ${name}_shared)
    add_library(ferrule::${variant} ALIAS ferrule_${variant})
    target_link_libraries(ferrule_${variant} PUBLIC ferrule_headers
      PRIVATE "$<BUILD_INTERFACE:${ARGN}>")
    # Each library is a whole runtime, so CMake refuses a target that links two of them.
    set_target_properties(ferrule_${variant} PROPERTIES OUTPUT_NAME ${file_name}
      EXPORT_NAME ${variant} INTERFACE_FERRULE_RUNTIME ${variant}
      COMPATIBLE_INTERFACE_STRING FERRULE_RUNTIME)
  endforeach()

  # Our TVM* functions must stay ours even if real TVM is in the process. A plug-in keeps its copy
  # of the runtime to itself, which also lets it be unloaded.
  set(is_library $<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>)
  target_link_options(ferrule_${name} INTERFACE LINKER:-Bsymbolic-functions
    $<${is_library}:LINKER:--exclude-libs=lib${file_name}.a>)
  target_link_libraries(ferrule_${name} INTERFACE "$<$<LINK_LANGUAGE:C>:stdc++;m>")

  # Before 1.0, a minor release may change the interface.
  set_target_properties(ferrule_${name}_shared PROPERTIES VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  ferrule_export_only(ferrule_${name}_shared ${PROJECT_SOURCE_DIR}/cmake/exports.map)
endfunction()

# For a shared library that holds the runtime. Other libraries keep its addresses, so it stays.
function(ferrule_export_only target version_script)
  target_link_options(${target} PRIVATE
    LINKER:-Bsymbolic-functions,--gc-sections,-z,nodelete,--version-script=${version_script})
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${version_script})
endfunction()
