// Runs one suite on the CPU back end, on the GPU's steps as the host runs them, and on the GPU.
#pragma once

#include "jpeg/harness/batch.hpp"
#include "jpeg/host_run.hpp"

namespace gpuscale::test {

struct Way {
  enum class Kind { kCpu, kSteps, kGpu };

  const char* name;
  Kind kind;
  bool to_device = false;  // the steps then write the output themselves
  gs::jpeg::HostRun steps = {};
};

inline void PrintTo(const Way& way, std::ostream* out) { *out << way.name; }

inline constexpr Way kCpuWay{"Cpu", Way::Kind::kCpu};

enum class Leniency { kStrict, kLenient };

std::vector<Result> decode_on(const Way& way, const Samples& samples,
                              Leniency leniency = Leniency::kStrict);

class EveryWay : public testing::TestWithParam<Way> {
 protected:
  void SetUp() override;

  static std::vector<Result> decode(const Samples& samples, Leniency leniency = Leniency::kStrict) {
    return decode_on(GetParam(), samples, leniency);
  }

  static gpuscale_jpeg_path path_of(const Sample& sample);

  // As one batch.
  static void expect_exact(const Samples& samples, Leniency leniency = Leniency::kStrict);
};

// For what only the C API has.
class EveryBackEnd : public EveryWay {
 protected:
  static const Device& device();
  static gpuscale_memory memory();

  // Starts and finishes the batch.
  static void expect_exact_from(JpegDecoder& decoder, const Samples& samples);
};

}  // namespace gpuscale::test
