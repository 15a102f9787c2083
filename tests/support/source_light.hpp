// From a source's signals to its display light, in its own primaries.
#pragma once

#include "support/colour.hpp"
#include "support/transfer.hpp"

namespace gpuscale::test {

// Metadata of the kind that profile 5 or 8 has: luma in eight pieces, and chroma by a line or a
// regression.
const gpuscale_dolby_vision& sample_dolby_vision(int profile);

// For a run on a picture, whose tag `dolby_vision` names the profile.
gpuscale_run_values run_values_for(const Description& source);

class SourceLight {
 public:
  explicit SourceLight(const Colour& colour)
      : colour_(colour), transfer_(colour.transfer, colour.primaries) {}

  Triple operator()(const Triple& signals) const;

 private:
  Triple from_ictcp(const Triple& signals) const;
  Triple from_constant_luminance(const Triple& signals) const;
  Triple from_dolby_vision(const Triple& signals) const;

  Colour colour_;
  Transfer transfer_;
};

}  // namespace gpuscale::test
