# A build step of ferrule_add_model: turns ARCHIVE into one OBJECT that exports nothing, and that
# registers its functions and its module tree under PREFIX when the program starts.
separate_arguments(FLAGS UNIX_COMMAND "${FLAGS}")
set(compile ${COMPILER} ${FLAGS} -fno-lto -w -fPIC)
macro(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY OUTPUT_VARIABLE output)
endmacro()

run(${compile} -r -nostdlib -o ${OBJECT}.code.o -Wl,--whole-archive ${ARCHIVE} -Wl,--no-whole-archive)
# A system library registers itself, and is sent through our function to get the prefix.
run(${OBJCOPY} --redefine-sym TVMBackendRegisterSystemLibSymbol=ferrule_register ${OBJECT}.code.o)
run(${OBJCOPY} --redefine-sym TVMFFIEnvModRegisterSystemLibSymbol=ferrule_register ${OBJECT}.code.o)

run(${NM} --portability --extern-only --defined-only ${OBJECT}.code.o)
string(REGEX MATCHALL "[A-Za-z0-9_]+ [A-Z] " symbols "${output}")
set(declarations "")
set(statements "")
foreach(symbol ${symbols})
  string(REGEX REPLACE " .*" "" name "${symbol}")
  if(name MATCHES "^__(TVM[A-Za-z]+)$")
    string(APPEND declarations "extern void* ${name};\nvoid ${CMAKE_MATCH_1}(void);\n")
    string(APPEND statements "  ${name} = ${CMAKE_MATCH_1};\n")
  elseif(symbol MATCHES " T $" OR name MATCHES "(__tvm_dev_mblob|__tvm_ffi__library_bin)$")
    string(APPEND declarations "extern char ${name}[];\n")
    string(APPEND statements "  ferrule_register(\"${name}\", ${name});\n")
  endif()
endforeach()
file(WRITE ${OBJECT}.c "${declarations}
int FerruleRegisterLinkedSymbol(const char* prefix, const char* name, void* address);
int ferrule_register(const char* name, void* address) {
  return FerruleRegisterLinkedSymbol(\"${PREFIX}\", name, address);
}
__attribute__((constructor)) static void Register(void) {\n${statements}}\n")

run(${compile} -r -nostdlib -o ${OBJECT}.all.o ${OBJECT}.c ${OBJECT}.code.o)
run(${OBJCOPY} --keep-global-symbol=ferrule_nothing ${OBJECT}.all.o ${OBJECT})
