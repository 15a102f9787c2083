#include <gpuscale/gpuscale.hpp>
#include <sstream>

#include "fuzz/checks.hpp"

namespace gpuscale::test {
namespace {

bool is_accepted(gpuscale_status status) {
  if (status == GPUSCALE_OK) return true;
  const bool is_refusal =
      status == GPUSCALE_ERROR_INVALID_ARGUMENT || status == GPUSCALE_ERROR_UNSUPPORTED;
  if (is_refusal && *gpuscale_last_error() != '\0') return false;
  throw std::logic_error(std::string("not a refusal: ") + gpuscale_last_error());
}

std::vector<double> numbers_of(const Options& options, const std::string& name) {
  const gpuscale_value value = options.value(name);
  return {value.numbers, value.numbers + value.count};
}

void check_numbers_come_back(const Options& options, const std::string& name) {
  const std::vector<double> numbers = numbers_of(options, name);
  if (!numbers.empty() && numbers_of(Options().set_numbers(name, numbers), name) != numbers)
    throw std::logic_error("the numbers of " + name + " changed");
}

}  // namespace

int check_options(std::span<const uint8_t> bytes) {
  const Options options;
  int accepted = 0;
  std::istringstream lines(std::string(bytes.begin(), bytes.end()));
  for (std::string name, value; std::getline(lines, name, '=') && std::getline(lines, value);) {
    if (!is_accepted(gpuscale_options_set(options.get(), name.c_str(), value.c_str()))) continue;
    ++accepted;
    check_numbers_come_back(options, name);
  }

  gpuscale_image source = make_image("nv12", 721, 480);
  source.sar_num = 32;
  source.sar_den = 27;
  auto output = sized<gpuscale_image>();
  // This throws if the output is no valid picture.
  if (is_accepted(gpuscale_derive_output(&source, options.get(), &output))) plane_sizes(output);
  return accepted;
}

}  // namespace gpuscale::test
