# The extension module bitflock._core. pyproject.toml builds it.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS module.cpp search.cpp select.cpp)
bitflock_own_target(_core)
install(TARGETS _core LIBRARY DESTINATION bitflock)
