#include "cpu/jpeg_encoder.hpp"

#include "cpu/each_in_parallel.hpp"
#include "jpeg/encode/libjpeg_writer.hpp"

namespace gs::cpu {
namespace {

class JpegEncoder final : public jpeg::encode::Encoder {
 public:
  explicit JpegEncoder(const Options& options) : each_(options.threads) {}

  void start(std::span<jpeg::encode::Job> jobs, CUstream_st* /*stream*/) override {
    each_(jobs.size(), jobs.size(), [&](size_t index) {
      jpeg::encode::Job& job = jobs[index];
      if (job.has_failed()) return;
      job.attempt([&] {
        if (job.source.on_device) throw invalid_argument("the CPU back end takes only host frames");
        jpeg::encode::encode_with_libjpeg(job);
      });
    });
  }

  void finish() override {}

 private:
  EachInParallel each_;
};

}  // namespace

std::unique_ptr<jpeg::encode::Encoder> make_jpeg_encoder(const Options& options) {
  return std::make_unique<JpegEncoder>(options);
}

}  // namespace gs::cpu
