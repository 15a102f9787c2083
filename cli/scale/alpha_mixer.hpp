#pragma once

#include <array>
#include <cstdint>
#include <gpuscale/gpuscale.hpp>

#include "base/av.hpp"
#include "base/options.hpp"

namespace gpuscale::cli {

using Rgb = std::array<uint8_t, 3>;

// Mixes a software frame's alpha into its colours, or out of them. A result has the source's
// matrix, range and depth, so the job's options hold for it too.
class AlphaMixer {
 public:
  // Of the job's options, it follows those that say how the source is to be read. `cpu` must
  // outlive it.
  AlphaMixer(const Device& cpu, const Options& options);

  [[nodiscard]] Frame flatten(const AVFrame& source, Rgb background) const;
  [[nodiscard]] Frame unpremultiply(const AVFrame& source) const;

 private:
  [[nodiscard]] Frame in_full_planes(const AVFrame& source) const;

  const Device& cpu_;
  Options reading_;
};

}  // namespace gpuscale::cli
