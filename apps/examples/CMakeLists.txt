ferrule_add_model(digits digits/generated/devc.c digits/generated/lib0.c digits/generated/lib1.c)
target_compile_options(digits PRIVATE -w)

add_executable(classify_digit digits/classify_digit.cc)
target_link_libraries(classify_digit PRIVATE ferrule::ferrule)
add_dependencies(classify_digit digits)
