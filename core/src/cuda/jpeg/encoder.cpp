#include "cuda/jpeg/encoder.hpp"

#include <chrono>
#include <deque>

#include "cpu/each_in_parallel.hpp"
#include "cuda/jpeg/slot_ring.hpp"
#include "cuda/jpeg/step_kernels.hpp"
#include "cuda/jpeg/sub_batch_memory.hpp"
#include "cuda/runtime/fatbins.hpp"
#include "cuda/runtime/staging.hpp"
#include "jpeg/encode/steps/steps.hpp"
#include "jpeg/encode/sub_batch.hpp"

namespace gs::cuda {
namespace {

using jpeg::encode::Job;

// Enough to fill the GPU. A sub-batch of one picture may have more.
constexpr size_t kSubBatchBlocks = 3 << 18;

constexpr const char* kKernelNames[] = {GS_FOR_EACH_JPEG_ENCODE_STEP(GS_STEP_KERNEL_NAME)};

// One sub-batch in flight.
struct Slot {
  explicit Slot(CUcontext context)
      : memory(context), coded(make_event(context)), done(make_event(context)) {}

  SubBatchMemory memory;
  Event coded;
  Event done;
  std::optional<jpeg::encode::SubBatch> sub_batch;
};

class JpegEncoder final : public jpeg::encode::Encoder, SlotRing<Job, Slot> {
 public:
  JpegEncoder(std::shared_ptr<const Gpu> gpu, const Options& options)
      : SlotRing(std::move(gpu)),
        each_(options.threads),
        kernels_(this->gpu(), gs_jpeg_encode_kernels, kKernelNames),
        sending_stream_(make_stream(this->gpu().context())) {}

  void start(std::span<Job> jobs, CUstream stream) override {
    stream_ = stream;
    start_batch(jobs, [&] {
      waiting_.clear();
      for (Job& job : jobs) {
        if (!job.has_failed()) waiting_.push_back(&job);
      }
    });
  }

  void finish() override { finish_batch(); }

 private:
  bool has_waiting() override { return !waiting_.empty(); }

  void queue_next(Slot& slot) override {
    const std::vector<Job*> jobs = take_jobs();
    const auto make = [&](jpeg::Allocate allocate) {
      return jpeg::encode::SubBatch(jobs, std::move(allocate));
    };
    if (!lay_out(slot, jobs, make)) waiting_.insert(waiting_.begin(), jobs.begin(), jobs.end());
    if (slot.sub_batch) queue(slot, *slot.sub_batch);
  }

  std::vector<Job*> take_jobs() {
    std::vector<Job*> jobs;
    for (size_t blocks = 0; !waiting_.empty() && jobs.size() < most_pictures();
         waiting_.pop_front()) {
      Job* job = waiting_.front();
      blocks += job->blocks();
      if (!jobs.empty() && blocks > kSubBatchBlocks) break;
      job->is_output_pinned = is_mapped(job->output);
      jobs.push_back(job);
    }
    return jobs;
  }

  void queue(const Slot& slot, const jpeg::encode::SubBatch& sub_batch) {
    slot.memory.clear(stream_);
    each_(sub_batch.size(), sub_batch.cost_to_fill() / cpu::kBytesForAThread,
          [&](size_t picture) { sub_batch.fill(picture); });
    sub_batch.fill_tasks();
    slot.memory.upload(stream_);
    // The last step sends its bytes over the bus, while the next sub-batch is coded.
    CUstream stream = waiting_.empty() ? stream_ : sending_stream_.get();
    const size_t own_steps = std::size(kKernelNames) - (stream == stream_ ? 0 : 1);
    kernels_.launch(sub_batch, stream_, 0, own_steps);
    if (stream != stream_) {
      record(slot.coded, stream_);
      queue_behind(slot.coded, stream);
      kernels_.launch(sub_batch, stream, own_steps);
    }
    slot.memory.download(stream);
    record(slot.done, stream);
  }

  void collect(Slot& slot) override {
    jpeg::encode::SubBatch& sub_batch = *slot.sub_batch;
    wait_for(slot.done);
    each_(sub_batch.size(), sub_batch.cost_to_collect() / cpu::kBytesForAThread,
          [&](size_t picture) { sub_batch.collect(picture); });
    const auto deliveries = sub_batch.deliveries();
    size_t bytes = 0;
    for (const auto& delivery : deliveries) bytes += delivery.from.size();
    // What the GPU has written is in no cache, and so is slow to copy.
    each_(deliveries.size(), 4 * bytes / cpu::kBytesForAThread,
          [&](size_t index) { std::ranges::copy(deliveries[index].from, deliveries[index].to); });
    for (Job* job : sub_batch.retries()) waiting_.push_back(job);
  }

  // Waking from a sleep takes as long as coding a picture of two megapixels.
  static void wait_for(const Event& event) {
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (!is_done(event)) {
      if (std::chrono::steady_clock::now() > until) return sleep_until_done(event);
    }
  }

  cpu::EachInParallel each_;
  StepKernels kernels_;
  Stream sending_stream_;

  CUstream stream_ = nullptr;
  std::deque<Job*> waiting_;
};

}  // namespace

std::unique_ptr<jpeg::encode::Encoder> make_jpeg_encoder(std::shared_ptr<const Gpu> gpu,
                                                         const Options& options) {
  return std::make_unique<JpegEncoder>(std::move(gpu), options);
}

}  // namespace gs::cuda
