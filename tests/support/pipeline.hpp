// The steps of docs/pixels.md from the crop to the colour conversion, one after another.
#pragma once

#include <optional>
#include <vector>

#include "support/light.hpp"
#include "support/reference.hpp"
#include "support/resampler.hpp"
#include "support/source_light.hpp"

namespace gpuscale::test {

class Pipeline {
 public:
  // Keeps references to the kernel and the framing.
  Pipeline(const Picture& source, const Colour& to, const Kernel& kernel, const Framing& framing,
           const Settings& settings);

  // The picture between the bars.
  ExpectedPicture run() const;

 private:
  struct Layer {
    Sites sites;
    Grid<double> values;  // signals, or light
  };

  // Only a job that goes through light has these, so others work with any tags.
  struct Light {
    SourceLight source;
    LightChange change;
    Transfer output_transfer;
  };

  std::vector<Layer> decode_at_source_size(const Light& light) const;
  // The light of the pixels that tonemap=auto looks at.
  std::vector<Triple> measured_light(const SourceLight& light) const;
  void weight_by(const Layer& alpha);

  Grid<double> resample(const Layer& layer, const Sites& sites, const Framing& framing) const;

  // Marks the samples whose alpha is too small for the bound to hold.
  Grid<double> resample_colour(size_t channel, const Sites& sites, std::vector<bool>& faint) const;

  // `largest` is the largest magnitude nearby in the source: of light, if the job goes through it.
  std::array<Expected, 3> convert(const Triple& resampled, double largest) const;

  // Beyond the error bound, which for floats grows with magnitudes over 1.
  double float_leeway(double nearby, double value) const;

  // For output channels that share their sites.
  void make_colours(const std::vector<size_t>& channels, ExpectedPicture& output) const;

  Colour from_;
  Colour to_;
  const Kernel& kernel_;
  const Framing& framing_;
  Framing in_place_;  // from one of the source's grids to another, within the crop
  double antiring_;
  bool in_linear_light_;
  std::optional<Light> light_;
  std::vector<Layer> colours_;
  std::vector<Layer> weights_;    // for each colour, or none
  std::optional<Layer> fourth_;   // alpha or a filler, if both sides have it
  std::optional<Layer> largest_;  // of each source pixel's colours, where that earns leeway
};

}  // namespace gpuscale::test
