// One piece of work for the library.
#pragma once

#include <gpuscale/gpuscale.hpp>
#include <ostream>
#include <vector>

#include "support/kernel.hpp"
#include "support/picture.hpp"
#include "support/settings.hpp"

namespace gpuscale::test {

// From "name=value name=value".
Options options_from(std::string_view text);

// From a format and any tags, as in "p010 transfer=pq".
Description describe(std::string_view format_and_tags, int width, int height);

struct Job {
  Description source;
  Description output;
  Kernel kernel = Kernel::named("lanczos3");
  Settings settings =
      Settings().with("dither=none");  // the error bounds are for undithered results

  // As a host would make it: the library derives the output from options such as "size=64x48".
  static Job derived(const Description& source, std::string_view option_text);

  // With more options, as in "crop=8x8+2+2 rotate=90".
  Job with(std::string_view option_text) const {
    return {source, output, kernel, settings.with(option_text)};
  }

  Options options() const;
  Plan plan_on(const Device& device, const char* path = "auto") const;

  // Whether the tensor path must take it. It may take others too.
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

  // Each side is a format and any tags, as in "p010 transfer=pq".
  Job convert(std::string_view from, std::string_view to) const;
};

// One of each kind of work that a back end may have its own code or its own buffers for.
std::vector<Job> varied_jobs(const Resize& resize);

inline constexpr gpuscale_chroma_loc kAllSitings[] = {
    GPUSCALE_CHROMA_LOC_UNTAGGED, GPUSCALE_CHROMA_LOC_LEFT, GPUSCALE_CHROMA_LOC_CENTER,
    GPUSCALE_CHROMA_LOC_TOP_LEFT, GPUSCALE_CHROMA_LOC_TOP,  GPUSCALE_CHROMA_LOC_BOTTOM_LEFT,
    GPUSCALE_CHROMA_LOC_BOTTOM};

}  // namespace gpuscale::test
