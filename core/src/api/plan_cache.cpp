#include "api/plan_cache.hpp"

#include <algorithm>
#include <iterator>

#include "image/packed_frame.hpp"

namespace gs {
namespace {

// Enough for the sizes and orientations of several cameras, at several output sizes.
constexpr size_t kMostPlans = 64;

// A zoom that is animated in linear light makes a plan for each frame, each with a float picture.
constexpr size_t kMostIntermediateBytes = 512 << 20;

}  // namespace

ReadyPlan::ReadyPlan(const Backend& backend, const PlanRequest& request)
    : recipe(request.recipe), source_planes(recipe.source), output_planes(recipe.output) {
  Plan plan = make_plan(recipe);
  if (request.is_specimen) {
    batch_kind = backend.prepare_batch(plan);
    return;
  }
  converts_colour = recipe.match == Match::kNone && plan.last_stage().recipe.converts_colour;
  if (plan.intermediate) intermediate_bytes = packed_bytes(*plan.intermediate);
  text = to_text(plan);
  runner = backend.prepare(std::move(plan), request.path);
  text += "path:   " + runner->text() + "\n";
}

std::shared_ptr<const ReadyPlan> PlanCache::find(const Backend& backend, const PlanRequest& request,
                                                 bool is_for_graph) {
  const std::shared_ptr<Slot> slot = slot_for(request, is_for_graph);
  const std::lock_guard lock(slot->making);
  if (slot->plan) return slot->plan;

  // Dropping a plan, or reclaiming its memory, could spoil the capture.
  if (!is_for_graph) {
    make_room_for(*slot, 0);
    backend.reclaim_memory();
  }
  slot->plan = std::make_shared<const ReadyPlan>(backend, request);
  if (!is_for_graph) make_room_for(*slot, slot->plan->intermediate_bytes);
  return slot->plan;
}

std::shared_ptr<PlanCache::Slot> PlanCache::slot_for(const PlanRequest& request, bool stays) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(entries_, request, &Entry::request);
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
  } else {
    entries_.push_front({request, std::make_shared<Slot>()});
  }
  entries_.front().stays |= stays;
  return entries_.front().slot;
}

void PlanCache::make_room_for(const Slot& slot, size_t bytes) {
  std::list<Entry> dropped;  // these go after the lock
  const std::lock_guard lock(mutex_);
  size_t plans_so_far = 0;
  size_t bytes_so_far = 0;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    const bool is_the_one = entry->slot.get() == &slot;
    if (is_the_one) entry->bytes = bytes;
    if (entry->stays) continue;
    bytes_so_far += entry->bytes;
    const bool is_over =
        ++plans_so_far > kMostPlans || (entry->bytes > 0 && bytes_so_far > kMostIntermediateBytes);
    if (is_over && !is_the_one) dropped.splice(dropped.end(), entries_, entry);
  }
}

}  // namespace gs
