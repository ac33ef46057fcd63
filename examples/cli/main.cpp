// The bitflock program: its commands, and its exit statuses.
#include <algorithm>
#include <exception>
#include <iostream>
#include <new>
#include <stdexcept>
#include <string>

#include "commands.hpp"
#include "output.hpp"
#include "provenance.hpp"

namespace {

enum ExitStatus { done = 0, failed = 1, bad_usage = 2 };

constexpr const char* introduction =
    "Finds a short list of features, such as genes, that tells classes of samples apart, and measures how well\n"
    "it does on samples that it has not seen.\n";

constexpr const char* guide = R"(Getting started:
  bitflock inspect data.csv                          check how the file is understood
  bitflock select data.csv --max-features 10 --model panel.model
                                                     choose a panel and estimate its accuracy
  bitflock inspect panel.model                       see what the model is
  bitflock predict panel.model new.csv               classify new samples

DATA is a table (CSV, TSV or the like, with samples in rows or in columns), or a GCT, RES, ARFF, LIBSVM or
GEO series matrix file, gzipped or not. If the classes are in another file, add --labels FILE.

Run "bitflock COMMAND --help" for a command's options.
Exit status: 0 done, 1 bad data or a failed run, 2 bad usage.)";

ExitStatus fail(ExitStatus status, const std::string& message) {
  std::cerr << "bitflock: " << cli::printable(message) << '\n';
  return status;
}

// An empty value is most often an unset shell variable, and would pass for an option that was not given.
void refuse_empty_values(CLI::App& app) {
  for (CLI::App* command : app.get_subcommands({})) {
    for (CLI::Option* option : command->get_options()) {
      if (option->get_expected_min() == 0) continue;
      option->check([](const std::string& value) { return value.empty() ? "the value is empty" : ""; });
    }
  }
}

ExitStatus run(int argc, char** argv) {
  CLI::App app{introduction, "bitflock"};
  app.set_version_flag("--version", "bitflock " BITFLOCK_VERSION);
  app.require_subcommand(0, 1);
  const std::string command_line = cli::command_line({argv + std::min(argc, 1), argv + argc});
  cli::add_select(app, command_line);
  cli::add_predict(app, command_line);
  cli::add_compare(app);
  cli::add_inspect(app);
  refuse_empty_values(app);
  app.footer(guide);  // after the commands, which would inherit it

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return done;
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    const std::string command = commands.empty() ? "" : commands[0]->get_name() + " ";
    return fail(bad_usage, error.what() + ("; see \"bitflock " + command + "--help\""));
  }
  if (!app.get_subcommands().empty()) return done;
  std::cerr << app.help();
  return bad_usage;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const ExitStatus status = run(argc, argv);
    return std::cout.flush() ? status : fail(failed, "cannot write to standard output");
  } catch (const std::invalid_argument& error) {
    return fail(bad_usage, error.what());
  } catch (const std::bad_alloc&) {
    return fail(failed, "out of memory");
  } catch (const std::exception& error) {
    return fail(failed, error.what());
  }
}
