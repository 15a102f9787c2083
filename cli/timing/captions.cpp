#include "timing/captions.hpp"

#include <algorithm>
#include <cstring>

#include "timing/slots.hpp"

namespace gpuscale::cli {
namespace {

using Triplet = Captions::Triplet;

constexpr size_t kMostInFrame = 31;  // the count has five bits

// Minutes of speech. A rate so low that more would wait cannot carry them anyway.
constexpr size_t kMostWaiting = 1 << 16;

bool is_for_line_21(const Triplet& triplet) { return (triplet[0] & 2) == 0; }

bool is_padding(const Triplet& triplet) {
  const bool is_valid = (triplet[0] & 4) != 0;
  return !is_valid || (is_for_line_21(triplet) && ((triplet[1] | triplet[2]) & 0x7f) == 0);
}

}  // namespace

Captions take_captions(AVFrame& frame) {
  const AVFrameSideData* data = av_frame_get_side_data(&frame, AV_FRAME_DATA_A53_CC);
  if (data == nullptr || data->size < sizeof(Triplet)) return {};
  Captions captions{start_of(frame), std::vector<Triplet>(data->size / sizeof(Triplet))};
  std::memcpy(captions.triplets.data(), data->data, captions.triplets.size() * sizeof(Triplet));
  av_frame_remove_side_data(&frame, AV_FRAME_DATA_A53_CC);
  return captions;
}

void CaptionQueue::add(Captions captions) {
  // One bad time must not hold up the captions after it.
  if (!early_.empty()) early_.back().time = std::min(early_.back().time, captions.time);
  early_.push_back(std::move(captions));
  if (early_.size() > kMostWaiting) early_.pop_front();
}

void CaptionQueue::attach_to(const Moment& moment) {
  const AVFrame& frame = moment.first();
  const int64_t until =
      end_of(frame) - std::min<int64_t>((end_of(frame) - start_of(frame)) / 4, 10'000);
  while (!early_.empty() && early_.front().time < until) {
    const std::vector<Triplet> triplets = take_front(early_).triplets;
    due_.insert(due_.end(), triplets.begin(), triplets.end());
  }
  if (due_.size() > kMostInFrame) std::erase_if(due_, is_padding);
  if (due_.size() > kMostWaiting) due_.resize(kMostWaiting);
  if (due_.empty()) return;

  std::vector<Triplet> triplets(std::min(due_.size(), kMostInFrame));
  for (Triplet& triplet : triplets) triplet = take_front(due_);
  std::ranges::stable_partition(triplets, is_for_line_21);
  const size_t bytes = triplets.size() * sizeof(Triplet);
  for (const Frame& each : moment.frames) {
    std::memcpy(allocated(av_frame_new_side_data(each.get(), AV_FRAME_DATA_A53_CC, bytes))->data,
                triplets.data(), bytes);
  }
}

}  // namespace gpuscale::cli
