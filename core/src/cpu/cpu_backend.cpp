#include "cpu/cpu_backend.hpp"

#include <atomic>
#include <exception>
#include <new>

#include "base/error.hpp"
#include "cpu/cpu_runner.hpp"
#include "cpu/jpeg_decoder.hpp"
#include "cpu/jpeg_encoder.hpp"
#include "image/dispatch.hpp"
#include "image/packed_frame.hpp"

namespace gs::cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads) : pool_(std::make_shared<ThreadPool>(threads)) {}

  CUctx_st* context() const override { return nullptr; }

  std::unique_ptr<Runner> prepare(Plan plan, PathChoice path) const override {
    if (path != PathChoice::kAuto) throw unsupported("the option path needs a GPU");
    return make_runner(std::move(plan), pool_);
  }

  std::unique_ptr<BatchKind> prepare_batch(const Plan& /*specimen*/) const override {
    return std::make_unique<BatchKind>();
  }

  // Each thread takes whole pictures, so that making their weights is shared out too.
  void run_batch(std::span<const BatchItem> items, CUstream_st* /*stream*/) const override {
    const auto threads = static_cast<int>(std::min<size_t>(items.size(), pool_->threads()));
    std::atomic<size_t> next = 0;
    std::atomic_flag has_failed;
    std::exception_ptr failure;
    pool_->share(threads, [&] {
      try {
        for (size_t index = next++; index < items.size(); index = next++) {
          const BatchItem& item = items[index];
          make_runner(make_plan(item.recipe), pool_)->run(item.source, item.output, {}, nullptr);
        }
      } catch (...) {
        next = items.size();
        if (!has_failed.test_and_set()) failure = std::current_exception();
      }
    });
    if (failure) std::rethrow_exception(failure);
  }

  void blend(const Blend& blend, CUstream_st* /*stream*/) const override {
    with_sample(blend.sample.type, [&](auto sample) {
      for (int row = blend.y.cells.first; row < blend.y.cells.end(); ++row) {
        for (int column = blend.x.cells.first; column < blend.x.cells.end(); ++column)
          blend.run_on_cell<decltype(sample)>(column, row);
      }
    });
  }

  std::unique_ptr<jpeg::Decoder> make_jpeg_decoder(const Options& options) const override {
    return cpu::make_jpeg_decoder(options);
  }

  std::unique_ptr<jpeg::encode::Encoder> make_jpeg_encoder(const Options& options) const override {
    return cpu::make_jpeg_encoder(options);
  }

  std::shared_ptr<void> allocate(size_t bytes, bool /*on_device*/) const override {
    static constexpr std::align_val_t kAlignment{256};
    return {operator new(bytes, kAlignment),
            [](void* memory) { operator delete(memory, kAlignment); }};
  }

  void copy(const Image& image, const Frame& from, const Frame& to,
            CUstream_st* /*stream*/) const override {
    check_reachable(from, to);
    for (int plane = 0; plane < image.plane_count(); ++plane)
      plane_copier(packed_bytes(image))(image.plane_shape(plane), from.planes[plane],
                                        to.planes[plane]);
  }

 private:
  std::shared_ptr<ThreadPool> pool_;
};

}  // namespace

std::unique_ptr<Backend> open_backend(int threads) {
  return std::make_unique<CpuBackend>(threads_or_cores(threads));
}

}  // namespace gs::cpu
