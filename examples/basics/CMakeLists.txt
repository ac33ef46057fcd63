foreach(name knapsack ask_and_tell own_engine own_classifier
             accuracy_and_size genes_and_settings noisy_fitness slow_calls)
  bitflock_program(${name} ${name}.cpp)
  if(BITFLOCK_BUILD_TESTS)
    add_test(NAME example_${name} COMMAND ${name})
  endif()
endforeach()
