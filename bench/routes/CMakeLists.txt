bitflock_program(bench_routes routes.cpp)
target_include_directories(bench_routes PRIVATE ${PROJECT_SOURCE_DIR}/tests)
