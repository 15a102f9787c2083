// One piece of work for the library.
#pragma once

#include <gpuscale/gpuscale.hpp>
#include <ostream>

#include "support/kernel.hpp"
#include "support/picture.hpp"

namespace gpuscale::test {

struct Job {
  Description source;
  Description output;
  Kernel kernel = Kernel::named("lanczos3");

  Options options() const;
  Plan plan_on(const Device& device, const char* path = "auto") const;

  // Whether the tensor path must take it. It may take others too, up to 10 bits.
  bool suits_tensor_cores() const;
};

std::ostream& operator<<(std::ostream& out, const Job& job);

// A row for tables of cases.
struct Resize {
  int source_width;
  int source_height;
  int output_width;
  int output_height;

  Job job(std::string_view format, const Kernel& kernel = Kernel::named("lanczos3")) const {
    return {{format, source_width, source_height}, {format, output_width, output_height}, kernel};
  }
};

inline constexpr gpuscale_chroma_loc kAllSitings[] = {
    GPUSCALE_CHROMA_LOC_UNTAGGED, GPUSCALE_CHROMA_LOC_LEFT, GPUSCALE_CHROMA_LOC_CENTER,
    GPUSCALE_CHROMA_LOC_TOP_LEFT, GPUSCALE_CHROMA_LOC_TOP,  GPUSCALE_CHROMA_LOC_BOTTOM_LEFT,
    GPUSCALE_CHROMA_LOC_BOTTOM};

}  // namespace gpuscale::test
