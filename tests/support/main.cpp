// The entry point of every test program. ctest runs it once for each test case.
#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"
#include "support/skip.hpp"

int main(int argc, char** argv) {
  constexpr int skip_code = 4;  // as in Catch2 3, and tests/CMakeLists.txt
  Catch::Session session;
#if CATCH_VERSION_MAJOR < 3
  session.configData().warnings = Catch::WarnAbout::NoTests;  // or a name that matches no case would pass
#endif
  if (session.run(argc, argv) != 0) return 1;
  return test::skipped ? skip_code : 0;
}
