#include "plan/plan.hpp"

#include <algorithm>

namespace gs {
namespace {

// Floats, with a copy of alpha in each layer for the last stage to weight it by.
Format intermediate_format(const Recipe& recipe) {
  const Format& source = *recipe.source.format;
  const bool alpha = recipe.least_alpha > 0;
  Format format{"float", {}, kFloatSample};
  if (source.family() == Family::kGray) {
    format.layers = planes_of({alpha ? "YA" : "Y"});
  } else if (recipe.filters_linear_light || source.family() == Family::kRgb) {
    format.layers = alpha ? planes_of({"RGBA"}) : planes_of({"R", "G", "B"});
    if (source.has('X') && !recipe.source.holds_ink && recipe.output.format->has('X'))
      format.layers.push_back({"X", 3});
  } else {
    format.layers = source.is_subsampled() ? planes_of({"YA", "UV_W"}) : planes_of({"YUVA"});
    format.chroma_step_x = source.chroma_step_x;
    format.chroma_step_y = source.chroma_step_y;
  }
  return format;
}

// For work that has to be done on each source pixel before it is resampled.
void add_stages_through_floats(Plan& plan) {
  const Recipe& whole = plan.recipe;
  plan.intermediate_format = std::make_shared<const Format>(intermediate_format(whole));
  Image floats = whole.source;
  floats.format = plan.intermediate_format.get();
  floats.chroma_loc = whole.source.siting();
  floats.peak_nits = peak_nits_of(whole.source);
  floats.dolby_vision = false;
  if (whole.filters_linear_light) floats.tags.transfer = GPUSCALE_TRANSFER_LINEAR;
  if (whole.filters_linear_light && floats.profile) {
    floats.tags.primaries = whole.output.tags.primaries;
    floats.profile = nullptr;
    floats.holds_ink = false;
  }
  plan.intermediate = floats;

  const View unchanged{{0, static_cast<double>(floats.width)},
                       {0, static_cast<double>(floats.height)}};
  const Recipe first{.source = whole.source,
                     .output = floats,
                     .framing = {unchanged, {0, floats.width}, {0, floats.height}},
                     .readable = whole.readable,
                     .converts_colour = whole.filters_linear_light,
                     .kernel = whole.kernel,
                     .antiring = whole.antiring};
  Recipe second = whole;
  second.source = floats;
  second.converts_colour |= whole.filters_linear_light;
  plan.stages.push_back({Surface::kSource, Surface::kIntermediate, make_resample_stage(first)});
  plan.stages.push_back({Surface::kIntermediate, Surface::kOutput, make_resample_stage(second)});
}

void add_pillow_stages(Plan& plan) {
  const PillowResize resize = make_pillow_resize(plan.recipe);
  plan.intermediate = {&find_format("gray"), resize.between_row_bytes(), resize.between_rows()};
  plan.stages.push_back({Surface::kSource, Surface::kIntermediate, PillowStage{resize, false}});
  plan.stages.push_back({Surface::kIntermediate, Surface::kOutput, PillowStage{resize, true}});
}

void add_stages(Plan& plan) {
  const Recipe& recipe = plan.recipe;
  if (recipe.match != Match::kNone) return add_pillow_stages(plan);
  ResampleStage fused = make_resample_stage(recipe);
  if (recipe.has_bars())
    plan.stages.push_back({Surface::kOutput, Surface::kOutput, make_fill_stage(recipe)});
  if (plan.looks_at_frames())
    plan.stages.push_back({Surface::kSource, Surface::kSource, make_measure_stage(recipe)});

  const bool filters =
      std::ranges::any_of(fused.axes, [](const Axis& axis) { return axis.taps > 1; });
  const bool alpha_is_apart = recipe.least_alpha > 0 && recipe.source.plane_count() > 1;
  if (filters && (recipe.filters_linear_light || alpha_is_apart))
    return add_stages_through_floats(plan);
  plan.stages.push_back({Surface::kSource, Surface::kOutput, std::move(fused)});
}

}  // namespace

Plan make_plan(const Recipe& recipe) {
  Plan plan{recipe, {}, {}, {}};
  try {
    add_stages(plan);
  } catch (const Error& error) {
    if (error.status() != GPUSCALE_ERROR_UNSUPPORTED) throw;
    throw cannot_convert(recipe.source, recipe.output, error.what());
  }
  return plan;
}

}  // namespace gs
