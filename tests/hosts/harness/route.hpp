// The ways in which frames can reach the scaler, and the code that then scales them.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "hosts/harness/host_test.hpp"

namespace gpuscale::test {

// kDecoded is CUDA frames from our own JPEG decoder.
enum class Frames { kSoftware, kUploaded, kNvdec, kDecoded };

struct Route {
  std::string path;  // cpu, general, tensor, or auto for either of those two
  Frames frames;

  bool on_gpu() const { return path != "cpu"; }
  bool has_cuda_frames() const { return frames != Frames::kSoftware; }
};

// As a test's name: "tensor_nvdec".
std::ostream& operator<<(std::ostream& out, const Route& route);

std::vector<Route> filter_routes();

// The CLI uses NVDEC whenever it has a GPU.
std::vector<Route> cli_routes();

// One run of ffmpeg through one of our filters.
struct FilterJob {
  std::string input;
  std::string filter;
  std::string output;
  std::string format = "yuv420p";  // as software decodes the input
  std::string new_format{};        // if the filter is to change it
  std::string input_options{};
  std::string output_options{};
  std::string before = "null";  // filters next to ours, which get CUDA frames if it does
  std::string after = "null";
};

// A test that takes one route. It is skipped where the machine cannot.
class RouteTest : public HostTest {
 protected:
  virtual Route route() const = 0;
  void SetUp() override;

  // These succeed, and check that the route was really taken.
  Outcome run_filter(const FilterJob& job) const;
  Outcome run_cli(const std::string& arguments) const;

  void expect_route(const std::string& log, const Outcome& outcome) const;
};

class EachRouteTest : public RouteTest, public testing::WithParamInterface<Route> {
 protected:
  Route route() const override { return GetParam(); }
};

}  // namespace gpuscale::test
