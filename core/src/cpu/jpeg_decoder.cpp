#include "cpu/jpeg_decoder.hpp"

#include "cpu/each_in_parallel.hpp"
#include "jpeg/libjpeg.hpp"

namespace gs::cpu {
namespace {

class JpegDecoder final : public jpeg::Decoder {
 public:
  explicit JpegDecoder(const Options& options)
      : lenient_(options.lenient), each_(options.threads) {}

  void start(std::span<jpeg::Job> jobs, CUstream_st* /*stream*/) override {
    each_(jobs.size(), jobs.size(), [&](size_t index) {
      jpeg::Job& job = jobs[index];
      if (job.has_failed()) return;
      job.attempt([&] {
        if (job.output.on_device) throw invalid_argument("the CPU back end takes only host frames");
        jpeg::decode_with_libjpeg(job, job.output, lenient_);
      });
    });
  }

  void finish() override {}

 private:
  bool lenient_;
  EachInParallel each_;
};

}  // namespace

std::unique_ptr<jpeg::Decoder> make_jpeg_decoder(const Options& options) {
  return std::make_unique<JpegDecoder>(options);
}

}  // namespace gs::cpu
