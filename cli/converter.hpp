#pragma once

extern "C" {
#include <libswscale/swscale.h>
}

#include "av.hpp"

namespace gpuscale::cli {

// Unpacks the formats that the core lacks, such as palettes and big-endian, with libswscale.
class Converter {
 public:
  Converter();

  // A frame that the core can read already comes back as it is.
  Frame make_readable(Frame source);

 private:
  Owned<SwsContext, sws_free_context> context_;
};

}  // namespace gpuscale::cli
