#include "base/text.hpp"
#include "colour/conversion.hpp"
#include "plan/plan.hpp"

namespace gs {
namespace {

std::string channels_in(const Image& image, int plane, int count) {
  for (const Layer& layer : image.format->layers) {
    if (layer.plane == plane && std::ssize(layer.channels) == count) return layer.channels;
  }
  return {};
}

std::string describe(const Pass& pass, const ResampleStage& stage) {
  const Target& target = pass.target;
  std::string text = "pass:  ";
  for (int index = 0; index < target.plane_count(); ++index) {
    text += concat(" ",
                   channels_in(stage.recipe.output, target.planes[index], target.plane_channels()));
  }
  text += concat(" ", pass.width, "x", pass.height);
  const char* separator = " from ";
  for (const Read& read : reads_of(pass)) {
    text +=
        concat(separator, channels_in(stage.recipe.source, read.plane, read.shape.channels), " ",
               read.shape.width, "x", read.shape.height, " (", stage.axes[read.x_axis].taps, "x",
               stage.axes[read.y_axis].taps, " taps", read.weighting.is_on() ? ", by alpha)" : ")");
    separator = ", ";
  }
  return text + "\n";
}

// Empty if the whole source fills the whole output.
std::string describe_framing(const Recipe& recipe) {
  const auto& [view, columns, rows] = recipe.framing;
  std::string text;
  if (view.x.length != recipe.source.width || view.y.length != recipe.source.height) {
    text += concat("crop:   ", view.x.length, "x", view.y.length, "+", view.x.start, "+",
                   view.y.start, "\n");
  }
  if (view.x.reversed || view.y.reversed || view.transposed) {
    text +=
        concat("turn:  ", view.x.reversed ? " mirrored" : "", view.y.reversed ? " upside-down" : "",
               view.transposed ? " transposed" : "", "\n");
  }
  if (recipe.has_bars()) {
    text += concat("bars:   round ", columns.count, "x", rows.count, "+", columns.first, "+",
                   rows.first, "\n");
  }
  return text;
}

std::string describe(const ColourOps& ops) {
  constexpr const char* kNames[] = {"Dolby Vision", "constant luminance",
                                    "EOTF",         "ICC profile",
                                    "tone map",     "classic tone map",
                                    "gamut",        "clip",
                                    "inverse EOTF", "LUT",
                                    "background"};
  std::string text = "colour:";
  for (int index = 0; index < ops.count; ++index)
    text += concat(index == 0 ? " " : ", ", kNames[static_cast<int>(ops.at[index].kind)]);
  return text + "\n";
}

std::string describe(const ResampleStage& stage) {
  const Recipe& recipe = stage.recipe;
  std::string text = describe_framing(recipe);
  for (const Pass& pass : stage.passes) text += describe(pass, stage);
  if (stage.colour) text += describe(stage.colour->operations());
  if (recipe.measures() && recipe.tones.given_peak == 0) {
    text += "tones:  auto, as measured\n";
  } else if (is_tone_mapped(recipe.source, recipe.output)) {
    text += concat("tones:  ", to_text(recipe.tones.curve), " from ", peak_nits_of(recipe.source),
                   " nits\n");
  }
  if (!stage.dither.empty())
    text += recipe.dither == Dither::kBlue ? "dither: blue\n" : "dither: ordered\n";
  return text;
}

}  // namespace

std::string to_text(const Plan& plan) {
  const Recipe& recipe = plan.recipe;
  std::string text =
      concat("source: ", to_text(recipe.source), "\noutput: ", to_text(recipe.output),
             "\nkernel: ", to_text(recipe.kernel));
  text += recipe.antiring > 0 ? concat(", antiring ", recipe.antiring, "\n") : "\n";
  if (recipe.match != Match::kNone) text += describe_framing(recipe);
  for (const Stage& stage : plan.stages) {
    // Bars are told with the framing of the stage that they surround.
    const auto* resample = std::get_if<ResampleStage>(&stage.work);
    if (resample == nullptr) continue;
    text += describe(*resample);
    if (stage.to == Surface::kIntermediate)
      text += "via:    " + to_text(resample->recipe.output) + "\n";
  }
  return text;
}

}  // namespace gs
