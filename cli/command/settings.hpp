// What the command line asks for.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "base/typed_options.hpp"
#include "read/timeline.hpp"
#include "scale/output_spec.hpp"
#include "write/encoder_options.hpp"
#include "write/output_rules.hpp"

namespace gpuscale::cli {

struct Settings {
  void (*answer)(std::ostream&) = nullptr;  // if only the help or the like is wanted

  std::vector<std::string> inputs;
  std::string list;
  bool recursive = false;
  int shard = 0;
  int shards = 1;

  std::string output;
  bool discard = false;
  OnExisting on_existing = OnExisting::kRefuse;
  EncoderSettings encoder;

  TypedOptions options;            // without `size` and `device`
  std::vector<std::string> sizes;  // one for each rung
  ScaleSettings scaling;
  Excerpt excerpt;
  AVRational fps = {0, 1};  // 0 keeps every frame

  std::vector<std::string> devices;  // indices, or only "all"
  int jobs = 0;                      // 0 is to suit the machine
  int decoders = 0;                  // 0 is to suit the machine

  bool explain = false;
  bool json = false;
  bool quiet = false;

  // The core's options for each output of one input.
  [[nodiscard]] std::vector<TypedOptions> rungs() const {
    std::vector<TypedOptions> each(std::max<size_t>(sizes.size(), 1), options);
    for (size_t rung = 0; rung < sizes.size(); ++rung) each[rung]["size"] = sizes[rung];
    return each;
  }
};

}  // namespace gpuscale::cli
