add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wnon-virtual-dtor
  -Woverloaded-virtual -Wimplicit-fallthrough -Wformat=2
  # Designated initialisers leave members at their defaults on purpose.
  -Wno-missing-field-initializers
  # Fused multiply-add rounds differently, and results must not depend on the processor.
  -ffp-contract=off)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 reports overlapping copies inside std::string's own operator+.
  add_compile_options(-Wno-restrict)
endif()

# A project that fetches this one and names no build type should still get a fast library.
add_compile_options($<$<CONFIG:>:-O3>)

if(IBWEAVE_RACES)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()

if(IBWEAVE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # These double the time to compile, and ASan finds most of what they would.
  add_compile_options(-fno-sanitize=vptr,null,object-size)
  # For code that is mostly other libraries' templates, and does no arithmetic on pointers.
  set(IBWEAVE_LIGHTER_CHECKS -fno-sanitize=alignment,pointer-overflow,nonnull-attribute,returns-nonnull-attribute)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(IBWEAVE_UNITY)
  # In a unit these fire on names from other files. The build of single files still has them.
  add_compile_options(-Wno-shadow "$<$<CXX_COMPILER_ID:GNU>:-Wshadow=local;-Wno-subobject-linkage>")
  # g++ stops inlining once a unit has grown by 40%, so a hot loop's speed would depend on the files beside it.
  add_compile_options("$<$<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:$<CONFIG:Debug>>>:--param=inline-unit-growth=200>")
endif()
