#include "plan/plan.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace gs {
namespace {

class Planner {
 public:
  Planner(const Image& source, const Image& output, const Options& options)
      : plan_{source, output, options.kernel(), {}, {}} {}

  Plan build() && {
    for (int plane = 0; plane < plan_.output.plane_count(); ++plane) {
      add_plane(pass_on(plan_.output.grid(plane)), plane);
    }
    return std::move(plan_);
  }

 private:
  Pass& pass_on(const PlaneGrid& grid) {
    for (Pass& pass : plan_.passes) {
      if (plan_.output.grid(pass.writes[0].plane) == grid) return pass;
    }
    return plan_.passes.emplace_back();
  }

  void add_plane(Pass& pass, int plane) {
    const PlaneShape shape = plan_.output.shape(plane);
    const int first_lane = lanes_written(pass);
    pass.width = shape.width;
    pass.height = shape.height;
    pass.writes[pass.write_count++] = {plane, shape};

    Read& read = pass.reads[pass.read_count++];
    read = read_onto(plan_.output.grid(plane), plane);
    const double code = 1.0 / shape.sample.max_code();
    for (int channel = 0; channel < shape.channels; ++channel) {
      read.mix[channel][first_lane + channel] = static_cast<float>(code);
      pass.bias[first_lane + channel] = static_cast<float>(code * shape.sample.centre());
    }
  }

  Read read_onto(const PlaneGrid& grid, int plane) {
    const Image& source = plan_.source;
    const Image& output = plan_.output;
    return {plane, source.shape(plane),
            axis_for({source.width, output.width, source.grid(plane).x, grid.x}),
            axis_for({source.height, output.height, source.grid(plane).y, grid.y})};
  }

  int axis_for(const AxisGeometry& geometry) {
    const auto index = std::ranges::find(geometries_, geometry) - geometries_.begin();
    if (index == std::ssize(geometries_)) {
      geometries_.push_back(geometry);
      plan_.axes.push_back(make_axis(geometry, plan_.kernel));
    }
    return static_cast<int>(index);
  }

  Plan plan_;
  std::vector<AxisGeometry> geometries_;  // of plan_.axes
};

}  // namespace

Plan make_plan(const Image& source, const Image& output, const Options& options) {
  if (source.format != output.format) {
    throw unsupported("cannot convert ", source.format->name, " to ", output.format->name);
  }
  return Planner(source, output, options).build();
}

std::string to_text(const Plan& plan) {
  std::string text = concat("source: ", to_text(plan.source), "\noutput: ", to_text(plan.output),
                            "\nkernel: ", to_text(plan.kernel), "\n");
  for (const Pass& pass : plan.passes) {
    text += "pass:  ";
    for (const Write& write : writes_of(pass))
      text += " " + plan.output.format->planes[write.plane];
    text += concat(" ", pass.width, "x", pass.height);
    const char* separator = " from ";
    for (const Read& read : reads_of(pass)) {
      text += concat(separator, plan.source.format->planes[read.plane], " ", read.shape.width, "x",
                     read.shape.height, " (", plan.axes[read.x_axis].taps, "x",
                     plan.axes[read.y_axis].taps, " taps)");
      separator = ", ";
    }
    text += "\n";
  }
  return text;
}

}  // namespace gs
