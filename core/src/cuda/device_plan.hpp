#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "backend/backend.hpp"
#include "cuda/plan_launch.hpp"
#include "cuda/runtime/device_state.hpp"

namespace gs::cuda {

// A plan on a GPU. Neither making it nor destroying it waits for the GPU.
class DevicePlan final : public Runner {
 public:
  DevicePlan(std::shared_ptr<DeviceState> device, const Plan& plan, PathChoice choice);

  gpuscale_path path() const override { return stages_.back().launch->path(); }
  std::string text() const override { return stages_.back().launch->text(); }
  CUcontext context() const override { return device_->gpu.context(); }

  void run(const Frame& source, const Frame& output, const RunValues& values,
           CUstream stream) const override;
  void run_all(std::span<const Run> runs, CUstream stream) const override;

  // Null unless its work can share a launch with others'.
  const GroupedForm* grouped_form() const;

  // Whether it is one kernel that can start before the previous one has ended, and let the next.
  bool can_overlap() const { return stages_.size() == 1 && path() == GPUSCALE_PATH_TENSOR; }

  // Between device frames. Its context must be current. Only a plan that can overlap may be told
  // that it `starts_at_once`, as in StageArguments.
  void enqueue(const Frame& source, const Frame& output, const RunValues& values, CUstream stream,
               bool starts_at_once = false) const;

  const DeviceTables& tables() const { return *tables_; }

 private:
  // What a run writes and then reads. Runs on different streams take turns at the picture and at
  // the first measurement. An event keeps one run from overlapping the next, so the first few
  // streams get measurements of their own.
  struct Scratch {
    static constexpr size_t kMostStreams = 16;

    MemoryPool::Block picture_memory;
    Frame picture;
    MemoryPool::Block measurements;
    std::vector<unsigned long long> streams;  // their ids, which never come again
    Event is_free;
    std::mutex mutex;

    // 0 if the stream has none of its own.
    size_t measurement_of(CUstream stream);
  };

  bool keeps_a_picture() const { return stages_.back().from == Surface::kIntermediate; }
  void allocate_scratch(const Plan& plan);
  void upload_tables();
  void run_staged(const Frame& source, const Frame& output, const RunValues& values,
                  CUstream stream) const;

  std::shared_ptr<DeviceState> device_;  // first, so that it outlives the memory
  Image source_;
  Image output_;
  std::vector<LaunchedStage> stages_;
  std::unique_ptr<Scratch> scratch_;
  std::unique_ptr<DeviceTables> tables_;
};

}  // namespace gs::cuda
