# One libFuzzer program for each parser, linked with instrumented copies of only the sources that it exercises. What
# else those refer to comes from the plain library.
add_compile_options(-O1 -UNDEBUG -gline-tables-only -D_GLIBCXX_ASSERTIONS -Wno-deprecated-declarations
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

function(instrument name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${files})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS LINK_LIBRARIES)
    get_target_property(value riffle_core ${property})
    set_target_properties(${name} PROPERTIES ${property} "${value}" INTERFACE_${property} "${value}")
  endforeach()
endfunction()

function(fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp entry.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE RIFFLE_FEED=feed_${name} RIFFLE_ROOT="${PROJECT_SOURCE_DIR}")
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN} riffle_core)
endfunction()

instrument(language storage/*.cpp lang/*.cpp eval/*.cpp)
instrument(instances instance/*.cpp system/environment.cpp verify/plan/plan.cpp
  verify/plan/parameters.cpp cli/quantities.cpp)
instrument(runs report/stored/*.cpp report/view/*.cpp report/output.cpp verify/trace/*.cpp system/reference_system.cpp
  system/action.cpp search/limits.cpp)
instrument(certificates certificate/checker.cpp certificate/listing.cpp certificate/file.cpp certificate/outline.cpp)

foreach(name language options graph6 edges dot graphml scenario movingai)
  fuzzer(${name} instances language)
endforeach()
fuzzer(trace runs instances language)
fuzzer(certificate certificates runs instances language)
