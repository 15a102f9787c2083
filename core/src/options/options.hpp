#pragma once

#include <array>
#include <memory>
#include <optional>

#include "colour/conversion.hpp"
#include "colour/dither.hpp"
#include "colour/lut.hpp"
#include "colour/signal.hpp"
#include "colour/tone_curves.hpp"
#include "image/image.hpp"
#include "resample/kernel.hpp"

namespace gs {

enum class BackendChoice { kAuto, kCuda, kCpu };
enum class PathChoice { kAuto, kTensor, kGeneral };
enum class Match { kNone, kPillow, kPillow13 };
enum class Fit { kStretch, kInside, kOutside, kPad, kCover };
enum class ProfileChoice { kAuto, kSrgb, kIgnore };

// In source pixels. Without a corner it lies in the middle.
struct CropRequest {
  double width = 0;
  double height = 0;
  std::optional<double> left, top;

  bool operator==(const CropRequest&) const = default;
};

struct Flip {
  bool horizontal = false;
  bool vertical = false;

  bool operator==(const Flip&) const = default;
};

// A negative side is derived from the other one, as a multiple of its magnitude.
struct SizeRequest {
  int width = 0;
  int height = 0;

  bool operator==(const SizeRequest&) const = default;
};

struct NamedKernel {
  const char* name;
  Kernel kernel;
  bool adjustable = false;  // by `taps`, or by `b` and `c`

  bool operator==(const NamedKernel&) const = default;
};

constexpr NamedKernel kAnyLanczos{"lanczos", {KernelShape::kLanczos, 3}, true};

// What the user has asked for. Each value is valid by itself; check() looks at them together.
struct Options {
  std::optional<SizeRequest> size;
  std::optional<double> factor;

  std::optional<NamedKernel> named_kernel;
  std::optional<int> taps;
  std::optional<double> b, c;
  bool linear = false;
  double antiring = 0;
  std::optional<bool> interlaced;

  std::optional<CropRequest> crop;
  int quarter_turns = 0;
  Flip flip;
  Fit fit = Fit::kStretch;
  bool enlarge = true;
  Rgba pad_color{0, 0, 0, 255};
  std::optional<Rgba> background;

  const Format* format = nullptr;
  ColourTags tags, in_tags;
  gpuscale_chroma_loc chroma_loc = GPUSCALE_CHROMA_LOC_UNTAGGED;
  gpuscale_chroma_loc in_chroma_loc = GPUSCALE_CHROMA_LOC_UNTAGGED;
  ProfileChoice profile = ProfileChoice::kAuto;
  std::optional<ToneCurve> tonemap;
  std::optional<ToneMode> tonemap_mode;
  std::optional<double> tonemap_param;
  double desat = 0;
  std::optional<double> peak;
  std::shared_ptr<const Lut> lut;
  std::optional<Dither> dither;
  Normalisation normalisation;
  Match match = Match::kNone;

  int64_t max_pixels = int64_t{1} << 29;
  bool lenient = false;

  BackendChoice backend = BackendChoice::kAuto;
  std::optional<int> device;
  int threads = 0;
  PathChoice path = PathChoice::kAuto;

  void check() const;

  Kernel kernel() const;

  // Empty unless something is asked for that only FFmpeg's form of a curve has.
  std::optional<ClassicTones> classic_tones() const;

  // The source as the user says that it is.
  Image override_tags(Image source) const;

  bool operator==(const Options&) const = default;
};

const char* to_text(ToneCurve curve);

}  // namespace gs
