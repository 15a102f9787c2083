#pragma once

#include <string>
#include <vector>

#include "hosts/harness/cli_test.hpp"

namespace gpuscale::test {

// A test of the command that runs on the CPU, and again on the GPU. Its clips should be at least
// 160x144, for NVDEC.
class FilmTest : public CliTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;

  // Over any earlier output. It must succeed.
  Outcome convert(const std::string& arguments) const;

  // The same, with the file on standard input.
  Outcome convert_piped(const std::string& file, const std::string& arguments) const;

  // It must succeed.
  std::string sh(const std::string& script) const { return succeeded(shell(script)).out; }

  // What probe() gives, without the names.
  std::vector<std::string> values(const std::string& file, const std::string& entries,
                                  const std::string& streams = "v") const;

  // When each packet is shown, in order, in seconds.
  std::vector<double> times(const std::string& file, const std::string& streams = "v") const;

  // Of every frame, as it is stored.
  std::vector<Grid<float>> lumas(const std::string& file) const;
};

inline const auto kBackends = testing::Values("cpu", "cuda");

inline std::string name_of_backend(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace gpuscale::test
