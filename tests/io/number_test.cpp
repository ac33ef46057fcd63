// Number parsing, against the C library's.
#include <cstdio>
#include <cstdlib>
#include <locale>

#include "bitflock/core/random.hpp"
#include "io/reading.hpp"

using bf::to_number;

TEST_CASE("numbers of every length and size round as strtod rounds them") {
  bf::Stream random{5};
  std::size_t wrong = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    std::string text = random.below(2) == 0 ? "-" : "";
    const std::size_t digits = 1 + random.below(24);
    const std::size_t point = random.below(digits + 1);
    for (std::size_t i = 0; i < digits; ++i) text += (i == point ? "." : "") + std::to_string(random.below(10));
    if (trial % 3 == 0) text += "e" + std::to_string(static_cast<int>(random.below(60)) - 30);
    if (trial % 3 == 1 && trial % 2 == 0) text += "E" + std::to_string(static_cast<int>(random.below(630)) - 350);
    const double expected = std::strtod(text.c_str(), nullptr);
    if (to_number(text) != expected || to_number(test::replaced(text, ".", ","), ',') != expected) ++wrong;
  }
  CHECK(wrong == 0);
}

TEST_CASE("long numbers at and beside a tie round correctly") {
  bf::Stream random{6};
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string whole = std::to_string((1ULL << 52) + random.below(1ULL << 52));
    for (const char* fraction : {".5", ".50", ".49", ".51", ".501"}) {
      const std::string text = whole + fraction;
      if (to_number(text) != std::strtod(text.c_str(), nullptr)) FAIL(text);
    }
  }
  CHECK(to_number("9007199254740993") == 9007199254740992.0);
}

TEST_CASE("the spellings of numbers in real files are read") {
  CHECK(to_number("+1") == 1);
  CHECK(to_number(".28") == 0.28);
  CHECK(to_number("5.") == 5);
  CHECK(to_number("8.5894163e+003") == 8589.4163);
  CHECK(to_number("6.31491981494573e-317") == 6.31491981494573e-317);
  CHECK(to_number("1e-400") == 0);
  CHECK(to_number("0e99999999999999999999999") == 0);
  for (const char* text :
       {"", "-", ".", "e5", "1e", "1e+", "+-1", "1e999", "inf", "nan", "0x10", "3,93", "1 2", "1.2.3"}) {
    INFO(text);
    CHECK_FALSE(to_number(text));
  }
}

TEST_CASE("reading ignores the global locale") {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Comma));
  const std::string read = test::read(test::clean_rows);
  std::locale::global(before);
  CHECK(read == test::clean);
}
