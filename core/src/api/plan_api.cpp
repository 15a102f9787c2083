#include "api/boundary.hpp"
#include "api/handles.hpp"

namespace gs {
namespace {

std::vector<PlaneShape> shapes_of(const Image& image) {
  std::vector<PlaneShape> planes(image.plane_count());
  for (int plane = 0; plane < image.plane_count(); ++plane)
    planes[plane] = image.plane_shape(plane);
  return planes;
}

}  // namespace
}  // namespace gs

gpuscale_status gpuscale_plan_create(const gpuscale_device* device, const gpuscale_image* source,
                                     const gpuscale_image* output, const gpuscale_options* options,
                                     gpuscale_plan** plan) {
  return gs::guarded([&] {
    auto& result = gs::cleared(plan, "plan");
    const gs::Backend& backend = *gs::required(device, "device").backend;
    const gs::Options checked = gs::checked_options(options);

    auto made = std::make_unique<gpuscale_plan>();
    const gs::Image from = gs::checked_image(source, "source");
    const gs::Image to = gs::checked_image(output, "output");
    made->source_planes = gs::shapes_of(from);
    made->output_planes = gs::shapes_of(to);
    gs::Plan steps = gs::make_plan(from, to, checked);
    made->text = gs::to_text(steps);
    made->runner = backend.prepare(std::move(steps), checked.path);
    made->text += "path:   " + made->runner->text() + "\n";
    result = made.release();
  });
}

void gpuscale_plan_destroy(gpuscale_plan* plan) { delete plan; }

gpuscale_path gpuscale_plan_path(const gpuscale_plan* plan) {
  return plan != nullptr ? plan->runner->path() : GPUSCALE_PATH_CPU;
}

const char* gpuscale_plan_text(const gpuscale_plan* plan) {
  return plan != nullptr ? plan->text.c_str() : "";
}

gpuscale_status gpuscale_run(const gpuscale_plan* plan, const gpuscale_frame* source,
                             const gpuscale_frame* output, CUstream_st* stream) {
  return gs::guarded([&] {
    const gs::Runner& runner = *gs::required(plan, "plan").runner;
    runner.run(gs::checked_frame(source, plan->source_planes, "source"),
               gs::checked_frame(output, plan->output_planes, "output"), stream);
  });
}
