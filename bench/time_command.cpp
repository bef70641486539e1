// Prints the seconds that one command takes through the C++ interface, for interfaces.py:
// time_command COMMAND --NAME=VALUE...
#include <chrono>
#include <iostream>
#include <map>
#include <sgdsim/sgdsim.hpp>
#include <string>
#include <vector>

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::map<std::string, decltype(&sgdsim::run)> commands{
      {"run", sgdsim::run},       {"predict", sgdsim::predict}, {"inspect", sgdsim::inspect},
      {"bounds", sgdsim::bounds}, {"plan", sgdsim::plan},       {"check", sgdsim::check}};
  sgdsim::Options options;
  for (std::size_t k = 1; k < words.size(); ++k) {
    const std::size_t sign = words[k].find('=');
    options.set(words[k].substr(2, sign - 2), words[k].substr(sign + 1));
  }
  const auto began = std::chrono::steady_clock::now();
  commands.at(words.at(0))(options, {});
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
