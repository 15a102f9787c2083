#include "options/option_table.hpp"

#include <algorithm>
#include <utility>

#include "options/cube_file.hpp"
#include "options/option_text.hpp"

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
    {"box", {KernelShape::kBox, 1}},
    {"hamming", {KernelShape::kHamming, 1}},
};

constexpr Choice<BackendChoice> kBackends[] = {
    {"auto", BackendChoice::kAuto}, {"cuda", BackendChoice::kCuda}, {"cpu", BackendChoice::kCpu}};
constexpr Choice<PathChoice> kPaths[] = {{"auto", PathChoice::kAuto},
                                         {"tensor", PathChoice::kTensor},
                                         {"general", PathChoice::kGeneral}};
constexpr Choice<Match> kMatches[] = {
    {"none", Match::kNone}, {"pillow", Match::kPillow}, {"pillow13", Match::kPillow13}};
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
                                 {"outside", Fit::kOutside},
                                 {"pad", Fit::kPad},
                                 {"cover", Fit::kCover}};
constexpr Choice<ProfileChoice> kProfileChoices[] = {{"auto", ProfileChoice::kAuto},
                                                     {"srgb", ProfileChoice::kSrgb},
                                                     {"ignore", ProfileChoice::kIgnore}};
constexpr Choice<ToneCurve> kToneCurves[] = {
    {"auto", ToneCurve::kAuto},         {"bt2390", ToneCurve::kBt2390},
    {"hable", ToneCurve::kHable},       {"mobius", ToneCurve::kMobius},
    {"reinhard", ToneCurve::kReinhard}, {"clip", ToneCurve::kClip},
    {"linear", ToneCurve::kLinear},     {"gamma", ToneCurve::kGamma},
    {"none", ToneCurve::kNone}};
constexpr Choice<std::optional<ToneMode>> kToneModes[] = {{"auto", std::nullopt},
                                                          {"max", ToneMode::kLargest},
                                                          {"rgb", ToneMode::kEachChannel},
                                                          {"lum", ToneMode::kLuminance},
                                                          {"itp", ToneMode::kIntensity}};
constexpr Choice<std::optional<Dither>> kDithers[] = {{"auto", std::nullopt},
                                                      {"none", Dither::kNone},
                                                      {"ordered", Dither::kOrdered},
                                                      {"blue", Dither::kBlue}};

template <class Table, class Value>
const char* word_for(const Table& table, const Value& value) {
  const auto entry =
      std::ranges::find_if(table, [&](const auto& choice) { return choice.value == value; });
  return entry != std::end(table) ? entry->name : nullptr;
}

template <class Number>
ParsedValue number_if_any(const std::optional<Number>& number) {
  return number ? ParsedValue{static_cast<double>(*number)} : ParsedValue();
}

// How one option is read and given back. Numbers are set by way of their text, so that one parser
// checks every value.
struct Option {
  const char* name;
  void (*set)(Options&, const OptionValue&);
  ParsedValue (*get)(const Options&);
  std::string (*spell)(std::span<const double>) = spell_list;
};

template <auto kField, const auto& kChoices>
constexpr Option choice_option(const char* name) {
  return {
      name,
      [](Options& options, const OptionValue& value) {
        options.*kField = value.one_of(kChoices).value;
      },
      [](const Options& options) { return ParsedValue({}, word_for(kChoices, options.*kField)); }};
}

template <bool Options::*kField>
constexpr Option switch_option(const char* name) {
  return {name,
          [](Options& options, const OptionValue& value) {
            options.*kField = value.one_of(kSwitch).value;
          },
          [](const Options& options) { return ParsedValue{options.*kField ? 1.0 : 0.0}; }};
}

template <class Number, auto kField, int64_t kLowest, int64_t kHighest>
constexpr Option number_option(const char* name) {
  return {name,
          [](Options& options, const OptionValue& value) {
            options.*kField = value.number<Number>(kLowest, kHighest);
          },
          [](const Options& options) { return number_if_any<Number>(options.*kField); }};
}

// The tag is options.*kPath[0].*kPath[1]...
template <std::span<const TagName> (*kNames)(), auto... kPath>
constexpr Option tag_option(const char* name) {
  return {name,
          [](Options& options, const OptionValue& value) {
            auto& tag = (options.*....*kPath);
            tag = static_cast<std::remove_reference_t<decltype(tag)>>(value.one_of(kNames()).value);
          },
          [](const Options& options) {
            const int tag = (options.*....*kPath);
            return tag != 0 ? ParsedValue({static_cast<double>(tag)}, word_for(kNames(), tag))
                            : ParsedValue();
          },
          [](std::span<const double> numbers) {
            const char* word = numbers.size() == 1 ? word_for(kNames(), numbers[0]) : nullptr;
            return word != nullptr ? word : spell_list(numbers);
          }};
}

template <auto kField>
constexpr Option channels_option(const char* name) {
  return {name,
          [](Options& options, const OptionValue& value) {
            options.normalisation.*kField =
                parse_channels(value, (Normalisation().*kField)[kAlpha]);
          },
          [](const Options& options) {
            const auto& [red, green, blue, alpha] = options.normalisation.*kField;
            return ParsedValue{red, green, blue, alpha};
          }};
}

constexpr Option kSize{
    "size", [](Options& options, const OptionValue& value) { options.size = parse_size(value); },
    [](const Options& options) {
      return options.size ? ParsedValue{1.0 * options.size->width, 1.0 * options.size->height}
                          : ParsedValue();
    },
    spell_geometry};

constexpr Option kFactor{"factor",
                         [](Options& options, const OptionValue& value) {
                           const double factor = parse_ratio(value.text);
                           if (!(factor > 0 && factor <= GPUSCALE_MAX_SIDE)) {
                             throw value.refusal("a number above 0, up to ", GPUSCALE_MAX_SIDE,
                                                 ", such as 0.5 or 1/3");
                           }
                           options.factor = factor;
                         },
                         [](const Options& options) { return number_if_any(options.factor); }};

constexpr Option kToneParameter{
    "tonemap_param",
    [](Options& options, const OptionValue& value) {
      const auto parameter = value.number<double>(0, 100);
      if (parameter < 1e-3) throw value.refusal("a number from 0.001 to 100");
      options.tonemap_param = parameter;
    },
    [](const Options& options) { return number_if_any(options.tonemap_param); }};

constexpr Option kKernel{"kernel",
                         [](Options& options, const OptionValue& value) {
                           options.named_kernel = value.one_of(kKernels);
                         },
                         [](const Options& options) {
                           return ParsedValue({}, options.named_kernel.value_or(kAnyLanczos).name);
                         }};

constexpr Option kInterlaced{"interlaced",
                             [](Options& options, const OptionValue& value) {
                               options.interlaced = value.one_of(kAutoSwitch).value;
                             },
                             [](const Options& options) {
                               return options.interlaced ? number_if_any(options.interlaced)
                                                         : ParsedValue({}, "auto");
                             }};

constexpr Option kCrop{
    "crop", [](Options& options, const OptionValue& value) { options.crop = parse_crop(value); },
    [](const Options& options) {
      if (!options.crop) return ParsedValue();
      const auto& [width, height, left, top] = *options.crop;
      return left && top ? ParsedValue{width, height, *left, *top} : ParsedValue{width, height};
    },
    spell_geometry};

constexpr Option kRotate{
    "rotate",
    [](Options& options, const OptionValue& value) {
      options.quarter_turns = value.one_of(kTurns).value;
    },
    [](const Options& options) { return ParsedValue{90.0 * options.quarter_turns}; }};

ParsedValue flip_value(Flip flip) {
  return ParsedValue({flip.horizontal ? 1.0 : 0.0, flip.vertical ? 1.0 : 0.0},
                     word_for(kFlips, flip));
}

constexpr Option kFlip{
    "flip",
    [](Options& options, const OptionValue& value) { options.flip = value.one_of(kFlips).value; },
    [](const Options& options) { return flip_value(options.flip); },
    [](std::span<const double> numbers) -> std::string {
      for (const auto& [word, flip] : kFlips) {
        const ParsedValue value = flip_value(flip);
        if (std::ranges::equal(numbers, std::span(value.numbers).first(value.count))) return word;
      }
      return spell_list(numbers);
    }};

ParsedValue colour_value(const std::optional<Rgba>& colour) {
  if (!colour) return {};
  const auto& [red, green, blue, alpha] = *colour;
  return ParsedValue{1.0 * red, 1.0 * green, 1.0 * blue, 1.0 * alpha};
}

template <auto kField>
constexpr Option colour_option(const char* name) {
  return {name,
          [](Options& options, const OptionValue& value) { options.*kField = parse_colour(value); },
          [](const Options& options) { return colour_value(options.*kField); }, spell_colour};
}

constexpr Option kFormat{
    "format",
    [](Options& options, const OptionValue& value) {
      options.format = &writable(find_format(value.text));
    },
    [](const Options& options) {
      return ParsedValue({}, options.format != nullptr ? options.format->name.c_str() : nullptr);
    }};

constexpr Option kLut{"lut",
                      [](Options& options, const OptionValue& value) {
                        options.lut = std::make_shared<const Lut>(read_cube_file(value.text));
                      },
                      [](const Options&) { return ParsedValue(); }};

constexpr Option kOptions[] = {
    kSize,
    kFactor,
    kKernel,
    number_option<int, &Options::taps, 1, kMaxTaps>("taps"),
    number_option<double, &Options::b, -1, 2>("b"),
    number_option<double, &Options::c, -1, 2>("c"),
    switch_option<&Options::linear>("linear"),
    number_option<double, &Options::antiring, 0, 1>("antiring"),
    kInterlaced,
    kCrop,
    kRotate,
    kFlip,
    choice_option<&Options::fit, kFits>("fit"),
    switch_option<&Options::enlarge>("enlarge"),
    colour_option<&Options::pad_color>("pad_color"),
    colour_option<&Options::background>("background"),
    kFormat,
    tag_option<matrix_names, &Options::tags, &ColourTags::matrix>("matrix"),
    tag_option<range_names, &Options::tags, &ColourTags::range>("range"),
    tag_option<primaries_names, &Options::tags, &ColourTags::primaries>("primaries"),
    tag_option<transfer_names, &Options::tags, &ColourTags::transfer>("transfer"),
    tag_option<chroma_loc_names, &Options::chroma_loc>("chroma_loc"),
    tag_option<matrix_names, &Options::in_tags, &ColourTags::matrix>("in_matrix"),
    tag_option<range_names, &Options::in_tags, &ColourTags::range>("in_range"),
    tag_option<primaries_names, &Options::in_tags, &ColourTags::primaries>("in_primaries"),
    tag_option<transfer_names, &Options::in_tags, &ColourTags::transfer>("in_transfer"),
    tag_option<chroma_loc_names, &Options::in_chroma_loc>("in_chroma_loc"),
    choice_option<&Options::profile, kProfileChoices>("profile"),
    choice_option<&Options::tonemap, kToneCurves>("tonemap"),
    choice_option<&Options::tonemap_mode, kToneModes>("tonemap_mode"),
    kToneParameter,
    number_option<double, &Options::desat, 0, 100>("desat"),
    number_option<double, &Options::peak, 1, 10000>("peak"),
    kLut,
    choice_option<&Options::dither, kDithers>("dither"),
    choice_option<&Options::backend, kBackends>("backend"),
    number_option<int, &Options::device, 0, kMaxDeviceIndex>("device"),
    number_option<int, &Options::threads, 0, kMaxThreads>("threads"),
    choice_option<&Options::path, kPaths>("path"),
    number_option<int64_t, &Options::max_pixels, 1, int64_t{GPUSCALE_MAX_SIDE} * GPUSCALE_MAX_SIDE>(
        "max_pixels"),
    switch_option<&Options::lenient>("lenient"),
    channels_option<&Normalisation::scale>("channel_scale"),
    channels_option<&Normalisation::offset>("channel_offset"),
    choice_option<&Options::match, kMatches>("match")};

#define GS_NAME(name, help) #name,
constexpr std::string_view kPublicNames[] = {GPUSCALE_FOR_EACH_OPTION(
    GS_NAME) GPUSCALE_FOR_EACH_JPEG_OPTION(GS_NAME) GPUSCALE_FOR_EACH_TENSOR_OPTION(GS_NAME)};
#undef GS_NAME
static_assert(std::ranges::equal(kOptions, kPublicNames, {}, &Option::name),
              "the table follows the header's lists");

Option option_named(std::string_view name) { return OptionValue{"option", name}.one_of(kOptions); }

}  // namespace

ParsedValue::ParsedValue(std::initializer_list<double> its_numbers, const char* its_word)
    : count(static_cast<int>(its_numbers.size())), word(its_word) {
  std::ranges::copy(its_numbers, numbers.begin());
}

void GivenOptions::set(std::string_view name, std::string_view text) {
  Options changed = values_;
  option_named(name).set(changed, {name, text});
  texts_.insert_or_assign(std::string(name), std::string(text));
  values_ = changed;
}

void GivenOptions::set(std::string_view name, std::span<const double> numbers) {
  set(name, option_named(name).spell(numbers));
}

void GivenOptions::unset(std::string_view name) {
  GivenOptions others;
  const std::string_view dropped = option_named(name).name;
  for (const auto& [other, text] : texts_) {
    if (other == dropped) continue;
    if (other != kLut.name) {
      others.set(other, text);
    } else {  // the file is read only once
      others.texts_[other] = text;
      others.values_.lut = values_.lut;
    }
  }
  *this = std::move(others);
}

ParsedValue GivenOptions::get(std::string_view name) const {
  return option_named(name).get(values_);
}

const char* to_text(ToneCurve curve) { return word_for(kToneCurves, curve); }

}  // namespace gs
