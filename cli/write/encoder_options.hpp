#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "base/av.hpp"
#include "write/container.hpp"

namespace gpuscale::cli {

class NvencSession;

struct EncoderSettings {
  std::string codec;  // empty leaves it to the output's type
  int quality = 85;
  int64_t bitrate = 0;          // in place of the quality, unless it is 0
  bool is_progressive = false;  // for the outputs that are JPEG
  std::map<std::string, std::string> options;
  int64_t keyframe_interval = 0;          // in microseconds; 0 leaves it to the encoder
  std::shared_ptr<NvencSession> session;  // that is kept for one output
};

// Puts the quality and the keyframe rule in the encoder's own terms, and then adds the user's own
// options. Throws UsageError for one that the encoder refuses.
void set_encoder_options(AVCodecContext& encoder, const EncoderSettings& settings);

// Throws UsageError for an option that no encoder of the container would take, before any work is
// done.
void check_encoder_options(const Container& container, const EncoderSettings& settings);

}  // namespace gpuscale::cli
