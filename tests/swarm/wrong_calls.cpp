// Each case must fail to compile, with one error that says what is needed. CMakeLists.txt has the messages.
#include "bitflock/swarm.hpp"

namespace bf = bitflock;

struct WrongEngine {
  struct State {
    std::vector<bf::Mask> ask();
    void tell(std::span<const bf::Score> scores);
  };
  State start(const bf::Domain& domain, bf::Stream stream, std::span<const bf::Mask> starting_masks) const;
};

int main() {
  [[maybe_unused]] const auto ones = [](const bf::Mask& mask) { return mask.count(); };
#if defined(WRONG_FITNESS)
  bf::maximize([](const std::vector<bool>& bits) { return bits.size(); }, 10);
#elif defined(WRONG_SPACE)
  bf::maximize(ones, 10.5);
#elif defined(WRONG_ENGINE)
  bf::maximize(ones, 10, WrongEngine{});
#elif defined(WRONG_ENGINE_IN_SEARCH)
  bf::Search search{{.bits = 10}, WrongEngine{}};
#endif
}
