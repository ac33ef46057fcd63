option(BITFLOCK_BUILD_FUZZERS "Build the libFuzzer targets, which need clang" OFF)
if(NOT BITFLOCK_BUILD_FUZZERS)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "BITFLOCK_BUILD_FUZZERS needs clang, not ${CMAKE_CXX_COMPILER_ID}")
endif()

add_compile_options(-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)
include_directories(${PROJECT_SOURCE_DIR}/tests)

# The readers are compiled once. Each format's target differs only in the inputs that it keeps.
add_library(fuzz_readers OBJECT readers.cpp)
bitflock_own_target(fuzz_readers)
foreach(format delimited gct res cls arff libsvm geo orange plink)
  bitflock_program(fuzz_${format} reader_target.cpp $<TARGET_OBJECTS:fuzz_readers>)
  target_compile_definitions(fuzz_${format} PRIVATE FUZZED_FORMAT="${format}")
endforeach()

bitflock_program(fuzz_model model_target.cpp)
