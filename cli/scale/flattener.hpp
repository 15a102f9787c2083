#pragma once

#include <array>
#include <cstdint>
#include <gpuscale/gpuscale.hpp>

#include "base/av.hpp"
#include "base/options.hpp"

namespace gpuscale::cli {

using Rgb = std::array<uint8_t, 3>;

// Lays software frames that have alpha on a background.
class Flattener {
 public:
  // Of the job's options, it follows those that say how the source is to be read. `cpu` must
  // outlive it.
  Flattener(const Device& cpu, const Options& options, Rgb background);

  // The result has the source's matrix, range and depth, so the job's options hold for it too.
  [[nodiscard]] Frame flatten(const AVFrame& source) const;

 private:
  const Device& cpu_;
  Options reading_;
  Rgb background_;
};

}  // namespace gpuscale::cli
