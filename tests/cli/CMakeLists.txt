# End-to-end tests, which run the built bitflock program through a POSIX shell.
if(NOT TARGET bitflock_cli OR NOT UNIX)
  return()
endif()
find_package(nlohmann_json CONFIG REQUIRED)

bitflock_tests(cli)
add_dependencies(cli_tests bitflock_cli)
target_compile_definitions(cli_tests PRIVATE BITFLOCK_PROGRAM="$<TARGET_FILE:bitflock_cli>")
target_link_libraries(cli_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE BITFLOCK_CASES="${PROJECT_SOURCE_DIR}/tests/cases/studies"
                                             STORED_MODELS="${PROJECT_SOURCE_DIR}/tests/stored")

find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME cli/json_check COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/json_check.py $<TARGET_FILE:bitflock_cli>)
  set_tests_properties(cli/json_check PROPERTIES SKIP_RETURN_CODE 4)
endif()
