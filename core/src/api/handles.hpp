// What the C API's handles and structs are inside.
#pragma once

#include <memory>
#include <string>

#include "api/plan_cache.hpp"
#include "backend/backend.hpp"
#include "jpeg/decoder.hpp"
#include "jpeg/encode/encoder.hpp"
#include "options/option_table.hpp"

// NOLINTBEGIN(readability-identifier-naming): the C header names these
struct gpuscale_options {
  gs::GivenOptions given;
};

struct gpuscale_device {
  std::unique_ptr<gs::Backend> backend;
  std::string fallback_reason;
  mutable gs::PlanCache plans{};
};

struct gpuscale_plan {
  std::shared_ptr<const gs::ReadyPlan> ready;
};

struct gpuscale_buffer {
  std::shared_ptr<void> memory;
};

struct gpuscale_stream {
  std::shared_ptr<CUstream_st> handle;
};

struct gpuscale_event {
  std::unique_ptr<gs::StreamEvent> event;
};

struct gpuscale_jpeg_decoder {
  gs::Options options;
  std::vector<gs::jpeg::Job> jobs;
  bool is_running = false;
  std::unique_ptr<gs::jpeg::Decoder> coder;  // last, so that it stops before the jobs go
};

struct gpuscale_jpeg_encoder {
  std::vector<gs::jpeg::encode::Job> jobs;
  bool is_running = false;
  std::unique_ptr<gs::jpeg::encode::Encoder> coder;  // likewise
};
// NOLINTEND(readability-identifier-naming)

namespace gs {

// The defaults for NULL. Throws if the options contradict each other.
const Options& checked_options(const gpuscale_options* options);

// `role` is "source" or "output".
Image checked_image(const gpuscale_image* image, const char* role);
Frame checked_frame(const gpuscale_frame* frame, std::span<const PlaneShape> planes,
                    const char* role);

// Whether a gpuscale_memory is the device's.
bool checked_memory(int memory, const char* role);

// For a run that has no values.
void refuse_dolby_vision(const Recipe& recipe);

// Runs the plan that the device keeps for a recipe, or makes.
void convert(const gpuscale_device& device, PlanRequest request, const Frame& source,
             const Frame& output, CUstream_st* stream);

}  // namespace gs
