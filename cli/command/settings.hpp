// What the command line asks for.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "base/options.hpp"
#include "device/device_list.hpp"
#include "fields/field_policy.hpp"
#include "read/input.hpp"
#include "scale/output_spec.hpp"
#include "tracks/track_settings.hpp"
#include "write/encoder_options.hpp"
#include "write/output_rules.hpp"

namespace gpuscale::cli {

struct Settings {
  void (*answer)(std::ostream&) = nullptr;  // if only the help or the like is wanted

  std::vector<std::string> inputs;
  std::string list;
  bool recursive = false;
  std::vector<std::string> includes;
  std::vector<std::string> excludes;
  int shard = 0;
  int shards = 1;

  std::string output;
  bool discard = false;
  OnExisting on_existing = OnExisting::kRefuse;
  std::string stream_type;  // an extension without its dot, for standard output
  EncoderSettings encoder;
  std::vector<int64_t> bitrates;  // none, or one for each rung
  TrackSettings tracks;

  Options options;             // without `size` and `device`
  std::vector<Options> rungs;  // the same with `size`, for each output of one input
  ScaleSettings scaling;
  Selection selection;
  FieldSettings fields;
  AVRational fps = {0, 1};  // 0 keeps every frame

  GpuChoice gpus;
  int jobs = 0;      // 0 is to suit the machine
  int decoders = 0;  // 0 is to suit the machine

  bool explain = false;
  bool json = false;
  bool quiet = false;
};

}  // namespace gpuscale::cli
