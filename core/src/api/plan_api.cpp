#include <cstdlib>

#include "api/boundary.hpp"
#include "api/handles.hpp"

namespace gs {
namespace {

Frame checked_frame(const gpuscale_frame* frame, const Image& image, const char* role) {
  const gpuscale_frame given = read_sized(frame, role);
  if (given.memory != GPUSCALE_MEMORY_HOST && given.memory != GPUSCALE_MEMORY_DEVICE) {
    throw invalid_argument("unknown ", role, " memory ", given.memory);
  }
  Frame checked;
  checked.on_device = given.memory == GPUSCALE_MEMORY_DEVICE;
  for (int plane = 0; plane < image.plane_count(); ++plane) {
    const PlaneShape shape = image.plane_shape(plane);
    if (given.data[plane] == nullptr) {
      throw invalid_argument("plane ", plane, " of the ", role, " is NULL");
    }
    if (shape.height > 1 && std::abs(given.pitch[plane]) < shape.row_bytes()) {
      throw invalid_argument("plane ", plane, " of the ", role, " has a pitch of ",
                             given.pitch[plane], ", but its rows have ", shape.row_bytes(),
                             " bytes");
    }
    checked.planes[plane] = {static_cast<uint8_t*>(given.data[plane]), given.pitch[plane]};
  }
  return checked;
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
    made->source = gs::checked_image(source, "source");
    made->output = gs::checked_image(output, "output");
    gs::Plan steps = gs::make_plan(made->source, made->output, checked);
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
    runner.run(gs::checked_frame(source, plan->source, "source"),
               gs::checked_frame(output, plan->output, "output"), stream);
  });
}
