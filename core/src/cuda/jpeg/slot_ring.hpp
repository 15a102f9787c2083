// Takes a batch of JPEG jobs through the GPU in sub-batches, several at a time.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <span>

#include "base/error.hpp"
#include "cuda/runtime/gpu.hpp"

namespace gs::cuda {

// A Slot is made from a context, and has a SubBatchMemory `memory` and an optional `sub_batch`.
template <class Job, class Slot>
class SlotRing {
 public:
  SlotRing(const SlotRing&) = delete;
  SlotRing& operator=(const SlotRing&) = delete;

 protected:
  explicit SlotRing(std::shared_ptr<const Gpu> gpu) : gpu_(std::move(gpu)) {
    constexpr size_t kSlots = 3;  // so that the host, the bus and the GPU all have work
    while (slots_.size() < kSlots) slots_.emplace_back(gpu_->context());
  }

  virtual ~SlotRing() {
    if (is_busy()) abandon();
  }

  const Gpu& gpu() const { return *gpu_; }
  std::span<Job> jobs() const { return jobs_; }

  bool is_busy() const {
    return std::ranges::any_of(slots_, [](const Slot& slot) { return slot.sub_batch.has_value(); });
  }

  // Calls prepare(), and queues all that is then waiting.
  template <class Prepare>
  void start_batch(std::span<Job> jobs, const Prepare& prepare) {
    jobs_ = jobs;
    next_slot_ = 0;
    most_pictures_ = kMostPictures;
    in_context([&] {
      prepare();
      queue_all();
    });
  }

  void finish_batch() {
    in_context([&] {
      while (is_busy()) {
        for (size_t later = 0; later < slots_.size(); ++later)
          retire(slots_[(next_slot_ + later) % slots_.size()]);
        queue_all();
      }
      for (Slot& slot : slots_) slot.memory.trim();
    });
  }

  // For a sub-batch. It falls when memory is short.
  size_t most_pictures() const { return most_pictures_; }

  // If there is no room for the sub-batch, the slot stays empty, and a lone job fails. Several are
  // left to wait again, and this then returns false.
  template <class Make>
  bool lay_out(Slot& slot, std::span<Job* const> its_jobs, const Make& make) {
    try {
      slot.sub_batch.emplace(slot.memory.lay_out(make));
    } catch (...) {
      const auto failure = current_failure();
      if (failure.status != GPUSCALE_ERROR_OUT_OF_MEMORY) throw;
      most_pictures_ = std::max<size_t>(its_jobs.size() / 2, 1);
      if (its_jobs.size() > 1) return false;
      its_jobs[0]->fail(failure);
    }
    return true;
  }

 private:
  static constexpr size_t kMostPictures = 1024;

  virtual bool has_waiting() = 0;
  virtual void queue_next(Slot& slot) = 0;

  // Waits for the slot's sub-batch. Its jobs may have to wait again.
  virtual void collect(Slot& slot) = 0;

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
    for (Slot& slot : slots_) slot.sub_batch.reset();
  }

  void queue_all() {
    while (has_waiting()) {
      Slot& slot = slots_[next_slot_++ % slots_.size()];
      retire(slot);
      queue_next(slot);
    }
  }

  void retire(Slot& slot) {
    if (!slot.sub_batch) return;
    collect(slot);
    slot.sub_batch.reset();
  }

  std::shared_ptr<const Gpu> gpu_;
  std::deque<Slot> slots_;
  std::span<Job> jobs_;
  size_t next_slot_ = 0;
  size_t most_pictures_ = kMostPictures;
};

}  // namespace gs::cuda
