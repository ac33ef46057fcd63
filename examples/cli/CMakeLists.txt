find_package(CLI11 CONFIG QUIET)
find_package(nlohmann_json CONFIG QUIET)
find_package(ZLIB QUIET)
find_package(OpenSSL QUIET COMPONENTS Crypto)

set(missing "")
foreach(package CLI11 nlohmann_json ZLIB OpenSSL)
  if(NOT ${package}_FOUND)
    list(APPEND missing ${package})
  endif()
endforeach()
if(missing)
  list(JOIN missing ", " missing)
  message(STATUS "Leaving out the bitflock program, which needs ${missing} "
                 "(on Debian and Ubuntu: libcli11-dev nlohmann-json3-dev zlib1g-dev libssl-dev)")
  return()
endif()

bitflock_program(bitflock_cli
  main.cpp
  data_options.cpp
  output.cpp
  text.cpp
  figures.cpp
  page.cpp
  provenance.cpp
  inspect.cpp
  inspect_model.cpp
  select.cpp
  select_options.cpp
  findings.cpp
  findings_json.cpp
  narrative.cpp
  report.cpp
  charts.cpp
  predict.cpp
  verdicts.cpp
  compare.cpp
)
set_target_properties(bitflock_cli PROPERTIES OUTPUT_NAME bitflock)
target_compile_definitions(bitflock_cli PRIVATE BITFLOCK_VERSION="${PROJECT_VERSION}")
target_link_libraries(bitflock_cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json ZLIB::ZLIB OpenSSL::Crypto)
if(BITFLOCK_INSTALL)
  install(TARGETS bitflock_cli)
endif()
