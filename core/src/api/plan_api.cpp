#include <utility>

#include "api/boundary.hpp"
#include "api/handles.hpp"

namespace gs {
namespace {

Run checked_run(const gpuscale_plan* plan, const gpuscale_frame* source,
                const gpuscale_frame* output) {
  const ReadyPlan& ready = *required(plan, "plan").ready;
  return {ready.runner.get(), checked_frame(source, ready.source_planes, "source"),
          checked_frame(output, ready.output_planes, "output")};
}

Run checked_run(const gpuscale_run_job* jobs, size_t index) {
  try {
    const gpuscale_run_job job = read_sized(element_at(jobs, index, "jobs"), "the job");
    refuse_dolby_vision(required(job.plan, "plan").ready->recipe);
    return checked_run(job.plan, job.source, job.output);
  } catch (const Error& error) {
    throw invalid_argument("job ", index, ": ", error.what());
  }
}

PlanRequest checked_request(const gpuscale_image* source, const gpuscale_image* output,
                            const gpuscale_options* options) {
  const Options& checked = checked_options(options);
  const Image from = checked_image(source, "source");
  return {make_recipe(from, checked_image(output, "output"), checked), checked.path};
}

double checked_peak(float peak_nits, const ReadyPlan& plan) {
  if (!(peak_nits >= 0)) throw invalid_argument("the run's peak_nits is ", peak_nits);
  if (!plan.recipe.takes_peak) return 0;

  Image source = plan.recipe.source;
  source.peak_nits = peak_nits;
  if (!plan.converts_colour && is_tone_mapped(source, plan.recipe.output)) {
    throw invalid_argument("a peak of ", peak_nits,
                           " nits needs tone mapping, and this plan converts no colour: make it "
                           "for a source with such a peak");
  }
  return peak_nits;
}

}  // namespace

void refuse_dolby_vision(const Recipe& recipe) {
  if (recipe.source.dolby_vision)
    throw invalid_argument(
        "the source has Dolby Vision, whose metadata only gpuscale_run_with takes");
}

void convert(const gpuscale_device& device, PlanRequest request, const Frame& source,
             const Frame& output, CUstream_st* stream) {
  refuse_dolby_vision(request.recipe);
  // PQ's peak bears on nothing but the tone curve, so one plan serves every scene.
  RunValues values;
  if (Recipe& recipe = request.recipe;
      recipe.takes_peak && recipe.source.tags.transfer == GPUSCALE_TRANSFER_PQ) {
    values.peak_nits = std::exchange(recipe.source.peak_nits, 0);
  }
  const Backend& backend = *device.backend;
  device.plans.find(backend, request, backend.is_capturing(stream))
      ->runner->run(source, output, values, stream);
}

}  // namespace gs

gpuscale_status gpuscale_plan_create(const gpuscale_device* device, const gpuscale_image* source,
                                     const gpuscale_image* output, const gpuscale_options* options,
                                     gpuscale_plan** plan) {
  return gs::guarded([&] {
    auto& result = gs::cleared(plan, "plan");
    const gs::Backend& backend = *gs::required(device, "device").backend;
    const gs::PlanRequest request = gs::checked_request(source, output, options);
    backend.reclaim_memory();
    result = new gpuscale_plan{std::make_shared<const gs::ReadyPlan>(backend, request)};
  });
}

gpuscale_status gpuscale_plan_lookup(const gpuscale_device* device, const gpuscale_image* source,
                                     const gpuscale_image* output, const gpuscale_options* options,
                                     gpuscale_plan** plan) {
  return gs::guarded([&] {
    auto& result = gs::cleared(plan, "plan");
    const gpuscale_device& owner = gs::required(device, "device");
    result = new gpuscale_plan{
        owner.plans.find(*owner.backend, gs::checked_request(source, output, options))};
  });
}

void gpuscale_plan_destroy(gpuscale_plan* plan) { delete plan; }

gpuscale_path gpuscale_plan_path(const gpuscale_plan* plan) {
  return plan != nullptr ? plan->ready->runner->path() : GPUSCALE_PATH_CPU;
}

const char* gpuscale_plan_text(const gpuscale_plan* plan) {
  return plan != nullptr ? plan->ready->text.c_str() : "";
}

gpuscale_status gpuscale_run(const gpuscale_plan* plan, const gpuscale_frame* source,
                             const gpuscale_frame* output, CUstream_st* stream) {
  return gpuscale_run_with(plan, source, output, nullptr, stream);
}

gpuscale_status gpuscale_run_with(const gpuscale_plan* plan, const gpuscale_frame* source,
                                  const gpuscale_frame* output, const gpuscale_run_values* values,
                                  CUstream_st* stream) {
  return gs::guarded([&] {
    const gs::Run run = gs::checked_run(plan, source, output);
    const gs::ReadyPlan& ready = *plan->ready;
    const auto given = values != nullptr ? gs::read_sized(values, "values") : gpuscale_run_values{};
    std::optional<gs::DolbyVision> dolby_vision;
    if (given.dolby_vision == nullptr) {
      gs::refuse_dolby_vision(ready.recipe);
    } else if (ready.recipe.source.dolby_vision) {
      dolby_vision.emplace(gs::read_sized(given.dolby_vision, "dolby_vision"));
    }
    run.runner->run(
        run.source, run.output,
        {gs::checked_peak(given.peak_nits, ready), dolby_vision ? &*dolby_vision : nullptr},
        stream);
  });
}

gpuscale_status gpuscale_convert(const gpuscale_device* device, const gpuscale_image* source,
                                 const gpuscale_frame* source_frame, const gpuscale_image* output,
                                 const gpuscale_frame* output_frame,
                                 const gpuscale_options* options, CUstream_st* stream) {
  return gs::guarded([&] {
    const gpuscale_device& owner = gs::required(device, "device");
    const gs::PlanRequest request = gs::checked_request(source, output, options);
    const gs::Frame from =
        gs::checked_frame(source_frame, gs::PlaneShapes(request.recipe.source), "source");
    const gs::Frame to =
        gs::checked_frame(output_frame, gs::PlaneShapes(request.recipe.output), "output");
    gs::convert(owner, request, from, to, stream);
  });
}

gpuscale_status gpuscale_run_batch(const gpuscale_run_job* jobs, size_t count,
                                   CUstream_st* stream) {
  return gs::guarded([&] {
    if (count == 0) return;
    // All are checked first, so that a refused batch has done nothing.
    const gs::Runner& first = *gs::checked_run(jobs, 0).runner;
    for (size_t index = 1; index < count; ++index) {
      if (gs::checked_run(jobs, index).runner->context() != first.context())
        throw gs::invalid_argument("job ", index,
                                   ": its plan is for another device than the first job's");
    }
    gs::Run runs[gs::kMaxRunsAtOnce];
    for (size_t done = 0; done < count; done += gs::kMaxRunsAtOnce) {
      const size_t at_once = std::min(gs::kMaxRunsAtOnce, count - done);
      for (size_t index = 0; index < at_once; ++index)
        runs[index] = gs::checked_run(jobs, done + index);
      first.run_all({runs, at_once}, stream);
    }
  });
}
