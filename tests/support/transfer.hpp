// Between signals and display light, where 1 is SDR white.
#pragma once

#include "support/primaries.hpp"

namespace gpuscale::test {

inline constexpr double kWhiteNits = 203;

// SMPTE ST 2084.
double pq_signal(double nits);
double pq_nits(double signal);

class Transfer {
 public:
  // Numbers from H.273. HLG needs the primaries for its luminance.
  Transfer(int transfer, int primaries);

  Triple decode(Triple signal) const;
  Triple encode(Triple light) const;

  // One number for all the tags that are shown alike.
  static int curve_of(int transfer);

 private:
  double decode_one(double signal) const;
  double encode_one(double light) const;

  int curve_;
  Triple luminance_weights_;
};

}  // namespace gpuscale::test
