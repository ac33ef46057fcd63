bitflock_tests(swarm)
target_compile_definitions(swarm_tests PRIVATE STORED="${PROJECT_SOURCE_DIR}/tests/stored")

# Compiles wrong_calls.cpp with a flag, and expects one error with the message.
function(bitflock_wrong_call name flag message)
  add_test(NAME swarm/${name}
           COMMAND ${CMAKE_CXX_COMPILER} ${CMAKE_CXX20_STANDARD_COMPILE_OPTION} -fsyntax-only ${flag}
                   -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/wrong_calls.cpp)
  set_tests_properties(swarm/${name} PROPERTIES PASS_REGULAR_EXPRESSION "${message}"
                                                FAIL_REGULAR_EXPRESSION "error:.*error:")
endfunction()

if(NOT MSVC)
  bitflock_wrong_call(wrong_fitness -DWRONG_FITNESS "a fitness must be callable as double")
  bitflock_wrong_call(wrong_space -DWRONG_SPACE "must be a number of bits")
  bitflock_wrong_call(wrong_engine -DWRONG_ENGINE "state needs bitflock::Batch ask")
  bitflock_wrong_call(wrong_engine_in_search -DWRONG_ENGINE_IN_SEARCH "state needs bitflock::Batch ask")
  bitflock_wrong_call(fast_math -ffast-math "drop -ffast-math")
  bitflock_wrong_call(finite_math -ffinite-math-only "-ffinite-math-only or")
endif()
