#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "backend/backend.hpp"

namespace gs {

// All that a plan depends on, apart from its device.
struct PlanRequest {
  Recipe recipe;
  PathChoice path = PathChoice::kAuto;
  bool is_specimen = false;  // for the pictures of a batch, whatever their sizes

  bool operator==(const PlanRequest&) const = default;
};

// A plan on its device.
struct ReadyPlan {
  ReadyPlan(const Backend& backend, const PlanRequest& request);

  Recipe recipe;
  PlaneShapes source_planes;
  PlaneShapes output_planes;
  bool converts_colour = false;
  size_t intermediate_bytes = 0;
  std::string text;
  std::unique_ptr<Runner> runner;  // null for a specimen
  std::unique_ptr<BatchKind> batch_kind;
};

// The plans that were used most lately. Threads may share it.
class PlanCache {
 public:
  // Makes the plan if it is not here. `backend` must be the same in every call. A plan that a CUDA
  // graph is to use stays for good.
  std::shared_ptr<const ReadyPlan> find(const Backend& backend, const PlanRequest& request,
                                        bool is_for_graph = false);

 private:
  // Threads that want the same plan wait for one of them to make it. Others go on.
  struct Slot {
    std::mutex making;
    std::shared_ptr<const ReadyPlan> plan;
  };

  struct Entry {
    PlanRequest request;
    std::shared_ptr<Slot> slot;
    size_t bytes = 0;
    bool stays = false;
  };

  std::shared_ptr<Slot> slot_for(const PlanRequest& request, bool stays);
  void make_room_for(const Slot& slot, size_t bytes);

  std::mutex mutex_;
  std::list<Entry> entries_;  // the latest first
};

}  // namespace gs
