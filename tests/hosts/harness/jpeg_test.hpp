#pragma once

#include <string>
#include <vector>

#include "hosts/harness/jpeg.hpp"
#include "hosts/harness/route.hpp"

namespace gpuscale::test {

// mjpeg_cuda on the CPU, on the GPU to software frames, and to CUDA frames.
std::vector<Route> mjpeg_routes();

// The CLI keeps a JPEG in device memory whenever it has a GPU.
std::vector<Route> jpeg_cli_routes();

// Raw bytes as a picture. JPEG's planes are full range, BT.601 and centre-sited.
Picture picture_of(const std::string& raw, const Description& description);
Description jpeg_planes(const std::string& format, int width, int height);

// The planes of two fields, row by row in turn. `field` describes one.
std::string woven(const std::string& top, const std::string& bottom, const Description& field);

class JpegTest : public EachRouteTest {
 protected:
  void put(const std::string& name, const std::string& bytes) const;
  std::string get(const std::string& name) const;

  // Muxes the packets as they are, at 25 a second. The first must be sound.
  void make_stream(const std::string& name, const std::vector<std::string>& packets,
                   const std::string& options = "") const;

  // An AVI whose header gives the height of two fields.
  void make_interlaced_avi(const std::string& name, const std::vector<std::string>& packets) const;

  std::string backend() const { return route().on_gpu() ? "cuda" : "cpu"; }

  // Expects the log to name the decoder's path, and only the route's.
  void expect_decoder(const std::string& log, const std::string& gpu_path = "gpu") const;
};

}  // namespace gpuscale::test
