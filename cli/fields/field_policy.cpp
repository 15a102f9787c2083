#include "fields/field_policy.hpp"

namespace gpuscale::cli {

FieldPolicy::FieldPolicy(const FieldSettings& settings, FieldNeeds needs, const AVFrame& first)
    : settings_(settings),
      gives_each_field_(!settings.detelecine &&
                        (settings.deinterlace == Deinterlace::kField ||
                         (settings.deinterlace == Deinterlace::kAuto && needs.wants_more_frames))) {
  const Frame labelled = copy_of(first);
  label(*labelled);
  if (settings.deinterlace == Deinterlace::kAuto && !settings.detelecine && needs.can_keep_fields &&
      is_interlaced(*labelled)) {
    kept_top_first_ = is_top_field_first(*labelled);
  }
}

void FieldPolicy::label(AVFrame& frame) const {
  if (settings_.is_always_interlaced && !is_interlaced(frame))
    frame.flags |= AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST;
}

// Fields in the other order than the output's would be shown backwards.
bool FieldPolicy::deinterlaces(const AVFrame& frame) const {
  constexpr int kShortestSide = 16;  // for bwdif, with any subsampling
  return settings_.deinterlace != Deinterlace::kOff && is_interlaced(frame) &&
         kept_top_first_ != is_top_field_first(frame) && frame.width >= kShortestSide &&
         frame.height >= kShortestSide;
}

Frame FieldPolicy::preview(const AVFrame& first) const {
  Frame frame = copy_of(first);
  label(*frame);
  if (settings_.detelecine || deinterlaces(*frame)) frame->flags &= ~AV_FRAME_FLAG_INTERLACED;
  return frame;
}

}  // namespace gpuscale::cli
