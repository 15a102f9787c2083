// zimg, as an outside check and as the benchmark's peer on the CPU.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "support/kernel.hpp"
#include "support/picture.hpp"

struct zimg_filter_graph;

namespace gpuscale::test {

// Scales one picture on one thread, from planar buffers of its own. zimg needs sizes that the
// subsampling divides, and has no area or sinc kernel and no fourth channel: those throw.
class ZimgScaler {
 public:
  enum class Mode {
    // In float, as the integer path clips between its passes, and in portable code, as the AVX-512
    // path of zimg 3.0.4 gets some columns wrong.
    kAccurate,
    // In integers, with the widest instructions that the CPU has.
    kFastest,
    // As kAccurate, but it follows the tags, which must be complete, and converts the colour.
    kConverting,
    // As kFastest, with the tags of kConverting. It takes transfer curves from tables.
    kFastestConverting
  };

  static bool has(const Kernel& kernel);

  ZimgScaler(const Picture& source, const Description& output, const Kernel& kernel, Mode mode);

  // Allocates nothing, so it can be timed.
  void run();

  ExactPicture result() const;

 private:
  struct alignas(64) Block {
    uint8_t bytes[64];
  };
  struct Plane {
    Plane(int width, int height, size_t sample_bytes);

    std::vector<Block> blocks;
    ptrdiff_t pitch;
  };

  Description output_;
  Mode mode_;
  size_t sample_bytes_;  // of the output
  std::unique_ptr<zimg_filter_graph, void (*)(zimg_filter_graph*)> graph_;
  std::vector<Plane> source_planes_;
  std::vector<Plane> output_planes_;
  std::vector<Block> scratch_;
};

ExactPicture zimg_scale(const Picture& source, const Description& output, const Kernel& kernel,
                        ZimgScaler::Mode mode = ZimgScaler::Mode::kAccurate);

}  // namespace gpuscale::test
