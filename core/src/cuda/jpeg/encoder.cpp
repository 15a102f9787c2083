#include "cuda/jpeg/encoder.hpp"

#include <chrono>
#include <deque>

#include "cpu/each_in_parallel.hpp"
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
constexpr size_t kSubBatchBlocks = 1 << 19;
constexpr size_t kSubBatchPictures = 1024;

constexpr const char* kKernelNames[] = {GS_FOR_EACH_JPEG_ENCODE_STEP(GS_STEP_KERNEL_NAME)};

// One sub-batch in flight. On a stream of its own, its bytes cross the bus while the next is coded.
struct Slot {
  explicit Slot(CUcontext context)
      : memory(context), stream(make_stream(context)), done(make_event(context)) {}

  SubBatchMemory memory;
  Stream stream;
  Event done;
  std::optional<jpeg::encode::SubBatch> sub_batch;
};

class JpegEncoder final : public jpeg::encode::Encoder {
 public:
  JpegEncoder(std::shared_ptr<const Gpu> gpu, const Options& options)
      : gpu_(std::move(gpu)),
        each_(options.threads),
        kernels_(*gpu_, gs_jpeg_encode_kernels, kKernelNames),
        sources_ready_(make_event(gpu_->context())) {
    constexpr size_t kSlots = 3;
    while (slots_.size() < kSlots) slots_.emplace_back(gpu_->context());
  }

  ~JpegEncoder() override {
    if (is_busy()) abandon();
  }

  JpegEncoder(const JpegEncoder&) = delete;
  JpegEncoder& operator=(const JpegEncoder&) = delete;

  void start(std::span<Job> jobs, CUstream stream) override {
    jobs_ = jobs;
    stream_ = stream;
    next_slot_ = 0;
    in_context([&] {
      size_t blocks = 0;
      for (Job& job : jobs) {
        if (job.has_failed()) continue;
        blocks += job.blocks();
        waiting_.push_back(&job);
      }
      has_own_streams_ = waiting_.size() > 1 && blocks > kSubBatchBlocks;
      if (has_own_streams_) record(sources_ready_, stream);
      queue_all();
    });
  }

  void finish() override {
    in_context([&] {
      while (is_busy()) {
        for (size_t later = 0; later < slots_.size(); ++later)
          retire(slots_[(next_slot_ + later) % slots_.size()]);
        queue_all();
      }
      for (Slot& slot : slots_) slot.memory.trim();
    });
  }

 private:
  bool is_busy() const {
    return std::ranges::any_of(slots_, [](const Slot& slot) { return slot.sub_batch.has_value(); });
  }

  // After a fault nothing stays queued, and no job counts as done.
  template <class Work>
  void in_context(const Work& work) {
    try {
      const ContextScope scope(gpu_->context());
      work();
    } catch (...) {
      abandon();
      for (Job& job : jobs_) job.fail(current_failure());
      throw;
    }
  }

  void abandon() noexcept {
    release_in(gpu_->context(), driver().cuCtxSynchronize);
    waiting_.clear();
    for (Slot& slot : slots_) slot.sub_batch.reset();
  }

  void queue_all() {
    while (!waiting_.empty()) {
      Slot& slot = slots_[next_slot_++ % slots_.size()];
      retire(slot);
      const std::vector<Job*> jobs = take_jobs();
      try {
        slot.sub_batch.emplace(slot.memory.lay_out([&](jpeg::Allocate allocate) {
          return jpeg::encode::SubBatch(jobs, std::move(allocate));
        }));
      } catch (const Error& error) {
        // A sub-batch that there is no room for fails alone.
        if (error.status() != GPUSCALE_ERROR_OUT_OF_MEMORY) throw;
        for (Job* job : jobs) job->fail(current_failure());
      }
      if (slot.sub_batch) queue(slot, *slot.sub_batch);
    }
  }

  std::vector<Job*> take_jobs() {
    std::vector<Job*> jobs;
    for (size_t blocks = 0; !waiting_.empty() && jobs.size() < kSubBatchPictures;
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
    CUstream stream = has_own_streams_ ? slot.stream.get() : stream_;
    if (has_own_streams_) queue_behind(sources_ready_, stream);
    slot.memory.clear(stream);
    each_(sub_batch.size(), sub_batch.cost_to_fill() / cpu::kBytesForAThread,
          [&](size_t picture) { sub_batch.fill(picture); });
    sub_batch.fill_tasks();
    slot.memory.upload(stream);
    kernels_.launch(sub_batch, stream);
    slot.memory.download(stream);
    record(slot.done, stream);
  }

  void retire(Slot& slot) {
    if (!slot.sub_batch) return;
    jpeg::encode::SubBatch& sub_batch = *slot.sub_batch;
    wait_for(slot.done);
    // What the GPU has written is in no cache, and so is slow to copy.
    each_(sub_batch.size(), 4 * sub_batch.cost_to_collect() / cpu::kBytesForAThread,
          [&](size_t picture) { sub_batch.collect(picture); });
    for (Job* job : sub_batch.retries()) waiting_.push_back(job);
    slot.sub_batch.reset();
  }

  // Waking from a sleep takes as long as coding a picture of two megapixels.
  static void wait_for(const Event& event) {
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (!is_done(event)) {
      if (std::chrono::steady_clock::now() > until) return sleep_until_done(event);
    }
  }

  std::shared_ptr<const Gpu> gpu_;
  cpu::EachInParallel each_;
  StepKernels kernels_;
  Event sources_ready_;
  std::deque<Slot> slots_;

  std::span<Job> jobs_;
  CUstream stream_ = nullptr;
  bool has_own_streams_ = false;
  std::deque<Job*> waiting_;
  size_t next_slot_ = 0;
};

}  // namespace

std::unique_ptr<jpeg::encode::Encoder> make_jpeg_encoder(std::shared_ptr<const Gpu> gpu,
                                                         const Options& options) {
  return std::make_unique<JpegEncoder>(std::move(gpu), options);
}

}  // namespace gs::cuda
