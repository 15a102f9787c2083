#include "options/options.hpp"

#include "base/error.hpp"

namespace gs {

void Options::check() const {
  if (size && factor) throw invalid_argument("give either size or factor, not both");

  const NamedKernel named = named_kernel.value_or(kAnyLanczos);
  const bool cubic = named.kernel.shape == KernelShape::kBicubic;
  if (taps && (!named.adjustable || cubic)) {
    throw invalid_argument("taps goes with the kernels lanczos and sinc, not with ", named.name);
  }
  if ((b || c) && !(named.adjustable && cubic)) {
    throw invalid_argument("b and c go with the kernel bicubic, not with ", named.name);
  }
  if (named.kernel.shape >= KernelShape::kBox && match == Match::kNone)
    throw invalid_argument("the kernel ", named.name, " goes only with the library's match=pillow");
  if (classic_tones() && tonemap.value_or(ToneCurve::kAuto) == ToneCurve::kAuto)
    throw invalid_argument(
        "tonemap_mode, tonemap_param and desat go with a tonemap other than auto");

  if (backend == BackendChoice::kCpu && path != PathChoice::kAuto) {
    throw invalid_argument("path chooses among the GPU's code, so it cannot go with backend=cpu");
  }
}

Kernel Options::kernel() const {
  Kernel settled = named_kernel.value_or(kAnyLanczos).kernel;
  settled.lobes = taps.value_or(settled.lobes);
  settled.b = b.value_or(settled.b);
  settled.c = c.value_or(settled.c);
  return settled;
}

std::optional<ClassicTones> Options::classic_tones() const {
  if (!tonemap_mode && !tonemap_param && desat == 0 && tonemap < ToneCurve::kLinear) return {};
  return ClassicTones{tonemap_mode.value_or(ToneMode::kIntensity), tonemap_param, desat};
}

Image Options::override_tags(Image source) const {
  source.tags = overlay(in_tags, source.tags);
  if (source.format->family() == Family::kRgb) source.tags.matrix = GPUSCALE_MATRIX_UNTAGGED;
  // Beside HDR's tags, a profile is only there for programs that do not know them.
  const bool tags_rule = profile == ProfileChoice::kIgnore || in_tags.primaries != 0 ||
                         in_tags.transfer != 0 || is_hdr(source.tags);
  if (source.profile && tags_rule && !source.profile->is_essential()) source.profile = nullptr;
  // Its metadata is for the codes of the base layer, as that is tagged.
  const bool is_ipt = source.tags.matrix == GPUSCALE_MATRIX_IPT;
  source.dolby_vision &= source.format->family() == Family::kYuv &&
                         !source.format->sample.is_float() && !source.format->has('A') &&
                         (is_ipt || (is_hdr(source.tags) && in_tags == ColourTags()));
  if (source.dolby_vision && is_ipt)
    source.tags = {GPUSCALE_MATRIX_IPT, GPUSCALE_RANGE_FULL, GPUSCALE_PRIMARIES_BT2020,
                   GPUSCALE_TRANSFER_PQ};
  if (in_chroma_loc != GPUSCALE_CHROMA_LOC_UNTAGGED) source.chroma_loc = in_chroma_loc;
  // HLG is relative to the display, so a mastering display's peak says nothing about its light.
  if (source.tags.transfer == GPUSCALE_TRANSFER_HLG) source.peak_nits = 0;
  source.peak_nits = peak.value_or(source.peak_nits);
  if (interlaced && *interlaced != source.has_fields()) {
    source.fields = *interlaced ? GPUSCALE_FIELDS_TOP_FIRST : GPUSCALE_FIELDS_PROGRESSIVE;
  }
  return source;
}

}  // namespace gs
