// Every option's name, and the values that it takes.
#include <algorithm>

#include "plan/option_value.hpp"
#include "plan/options.hpp"

namespace gs {
namespace {

constexpr int kMaxTaps = 16;
constexpr int kMaxThreads = 1024;
constexpr int kMaxDeviceIndex = 1023;

constexpr NamedKernel kKernels[] = {
    {"nearest", {KernelShape::kNearest, 1}},
    {"bilinear", {KernelShape::kBilinear, 1}},
    {"bicubic", {KernelShape::kBicubic, 2, 0, 0.5}, true},
    {"mitchell", {KernelShape::kBicubic, 2, 1.0 / 3, 1.0 / 3}},
    {"bspline", {KernelShape::kBicubic, 2, 1, 0}},
    {"spline16", {KernelShape::kSpline, 2}},
    {"spline36", {KernelShape::kSpline, 3}},
    {"spline64", {KernelShape::kSpline, 4}},
    {"area", {KernelShape::kArea, 1}},
    {"sinc", {KernelShape::kSinc, 3}, true},
    kAnyLanczos,
    {"lanczos2", {KernelShape::kLanczos, 2}},
    {"lanczos3", {KernelShape::kLanczos, 3}},
    {"lanczos4", {KernelShape::kLanczos, 4}},
};

constexpr Choice<BackendChoice> kBackends[] = {
    {"auto", BackendChoice::kAuto}, {"cuda", BackendChoice::kCuda}, {"cpu", BackendChoice::kCpu}};
constexpr Choice<PathChoice> kPaths[] = {{"auto", PathChoice::kAuto},
                                         {"tensor", PathChoice::kTensor},
                                         {"general", PathChoice::kGeneral}};
constexpr Choice<bool> kSwitch[] = {{"0", false}, {"1", true}, {"false", false}, {"true", true}};
constexpr Choice<std::optional<bool>> kAutoSwitch[] = {
    {"auto", std::nullopt}, {"0", false}, {"1", true}, {"false", false}, {"true", true}};
constexpr Choice<int> kTurns[] = {{"0", 0}, {"90", 1}, {"180", 2}, {"270", 3}, {"-90", 3}};
constexpr Choice<Flip> kFlips[] = {
    {"none", {}},           {"horizontal", {true, false}}, {"vertical", {false, true}},
    {"both", {true, true}}, {"h", {true, false}},          {"v", {false, true}},
    {"hv", {true, true}}};
constexpr Choice<Fit> kFits[] = {{"stretch", Fit::kStretch},
                                 {"inside", Fit::kInside},
                                 {"pad", Fit::kPad},
                                 {"cover", Fit::kCover}};
constexpr Choice<ToneCurve> kToneCurves[] = {{"bt2390", ToneCurve::kBt2390},
                                             {"hable", ToneCurve::kHable},
                                             {"mobius", ToneCurve::kMobius},
                                             {"reinhard", ToneCurve::kReinhard},
                                             {"clip", ToneCurve::kClip}};
constexpr Choice<std::optional<Dither>> kDithers[] = {{"auto", std::nullopt},
                                                      {"none", Dither::kNone},
                                                      {"ordered", Dither::kOrdered},
                                                      {"blue", Dither::kBlue}};

// A number, or a fraction such as 1/3. Anything else gives 0.
double parse_ratio(std::string_view text) {
  const size_t slash = text.find('/');
  const double numerator = parse_number<double>(text.substr(0, slash)).value_or(0);
  if (slash == std::string_view::npos) return numerator;
  const double denominator = parse_number<double>(text.substr(slash + 1)).value_or(0);
  return denominator > 0 ? numerator / denominator : 0;
}

// One function for each name in the header's lists of options.

void set_size(Options& options, const OptionValue& value) { options.size = parse_size(value); }

void set_factor(Options& options, const OptionValue& value) {
  const double factor = parse_ratio(value.text);
  if (!(factor > 0 && factor <= GPUSCALE_MAX_SIDE)) {
    throw value.refusal("a number above 0, up to ", GPUSCALE_MAX_SIDE, ", such as 0.5 or 1/3");
  }
  options.factor = factor;
}

void set_kernel(Options& options, const OptionValue& value) {
  options.named_kernel = value.one_of(kKernels);
}

void set_taps(Options& options, const OptionValue& value) {
  options.taps = value.number(1, kMaxTaps);
}

void set_b(Options& options, const OptionValue& value) { options.b = value.number(-1.0, 2.0); }

void set_c(Options& options, const OptionValue& value) { options.c = value.number(-1.0, 2.0); }

void set_linear(Options& options, const OptionValue& value) {
  options.linear = value.one_of(kSwitch).value;
}

void set_antiring(Options& options, const OptionValue& value) {
  options.antiring = value.number(0.0, 1.0);
}

void set_interlaced(Options& options, const OptionValue& value) {
  options.interlaced = value.one_of(kAutoSwitch).value;
}

void set_crop(Options& options, const OptionValue& value) { options.crop = parse_crop(value); }

void set_rotate(Options& options, const OptionValue& value) {
  options.quarter_turns = value.one_of(kTurns).value;
}

void set_flip(Options& options, const OptionValue& value) {
  options.flip = value.one_of(kFlips).value;
}

void set_fit(Options& options, const OptionValue& value) {
  options.fit = value.one_of(kFits).value;
}

void set_pad_color(Options& options, const OptionValue& value) {
  options.pad_color = parse_colour(value);
}

void set_format(Options& options, const OptionValue& value) {
  options.format = &writable(find_format(value.text));
}

void set_matrix(Options& options, const OptionValue& value) {
  options.tags.matrix = value.one_of(matrix_names()).value;
}

void set_range(Options& options, const OptionValue& value) {
  options.tags.range = value.one_of(range_names()).value;
}

void set_primaries(Options& options, const OptionValue& value) {
  options.tags.primaries = value.one_of(primaries_names()).value;
}

void set_transfer(Options& options, const OptionValue& value) {
  options.tags.transfer = value.one_of(transfer_names()).value;
}

void set_chroma_loc(Options& options, const OptionValue& value) {
  options.chroma_loc = static_cast<gpuscale_chroma_loc>(value.one_of(chroma_loc_names()).value);
}

void set_in_matrix(Options& options, const OptionValue& value) {
  options.in_tags.matrix = value.one_of(matrix_names()).value;
}

void set_in_range(Options& options, const OptionValue& value) {
  options.in_tags.range = value.one_of(range_names()).value;
}

void set_in_primaries(Options& options, const OptionValue& value) {
  options.in_tags.primaries = value.one_of(primaries_names()).value;
}

void set_in_transfer(Options& options, const OptionValue& value) {
  options.in_tags.transfer = value.one_of(transfer_names()).value;
}

void set_in_chroma_loc(Options& options, const OptionValue& value) {
  options.in_chroma_loc = static_cast<gpuscale_chroma_loc>(value.one_of(chroma_loc_names()).value);
}

void set_tonemap(Options& options, const OptionValue& value) {
  options.tonemap = value.one_of(kToneCurves).value;
}

void set_peak(Options& options, const OptionValue& value) {
  options.peak = value.number(1.0, 10000.0);
}

void set_dither(Options& options, const OptionValue& value) {
  options.dither = value.one_of(kDithers).value;
}

void set_backend(Options& options, const OptionValue& value) {
  options.backend = value.one_of(kBackends).value;
}

void set_device(Options& options, const OptionValue& value) {
  options.device = value.number(0, kMaxDeviceIndex);
}

void set_threads(Options& options, const OptionValue& value) {
  options.threads = value.number(0, kMaxThreads);
}

void set_path(Options& options, const OptionValue& value) {
  options.path = value.one_of(kPaths).value;
}

void set_max_pixels(Options& options, const OptionValue& value) {
  options.max_pixels = value.number(int64_t{1}, int64_t{GPUSCALE_MAX_SIDE} * GPUSCALE_MAX_SIDE);
}

void set_lenient(Options& options, const OptionValue& value) {
  options.lenient = value.one_of(kSwitch).value;
}

#define GS_SETTER(name, help) {#name, set_##name},
constexpr Choice<void (*)(Options&, const OptionValue&)> kSetters[] = {
    GPUSCALE_FOR_EACH_OPTION(GS_SETTER) GPUSCALE_FOR_EACH_JPEG_OPTION(GS_SETTER)};
#undef GS_SETTER

}  // namespace

void Options::set(std::string_view name, std::string_view value) {
  OptionValue{"option", name}.one_of(kSetters).value(*this, {name, value});
}

const char* to_text(ToneCurve curve) {
  return std::ranges::find(kToneCurves, curve, &Choice<ToneCurve>::value)->name;
}

}  // namespace gs
