#include "timing/cadence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "timing/slots.hpp"

namespace gpuscale::cli {
namespace {

// At least as fine as the source's, and as a ten-thousandth of a second where that is changed.
AVRational time_base_for(AVRational rate, AVRational source) {
  if (av_div_q(av_inv_q(rate), source).den == 1) return source;
  const double ticks = std::max(av_q2d(av_inv_q(source)), 1e4);
  const double exact = std::ceil(ticks / rate.num) * rate.num;
  constexpr double kFinest = 1 << 21;  // so that MP4's 32 bits hold a pause of some minutes
  return exact <= kFinest ? AVRational{1, static_cast<int>(exact)} : source;
}

// Of frames or fields. A guess can be a whole number too, such as 31.
bool is_a_whole_standard(AVRational rate) {
  return rate.den == 1 && (rate.num % 24 == 0 || rate.num % 25 == 0 || rate.num % 30 == 0);
}

}  // namespace

AVRational usual_rate(AVRational rate) {
  constexpr double kRounding = 1e-4;
  const double value = av_q2d(rate);
  const int whole = static_cast<int>(std::lround(std::min(value, 1e3)));
  for (const AVRational usual : {AVRational{whole, 1}, av_mul_q({whole, 1}, {1000, 1001})}) {
    if (std::abs(av_q2d(usual) - value) < kRounding * value) return usual;
  }
  return rate;
}

void Cadence::add(Moment moment) {
  if (time_base_.num != 0) return even_out(std::move(moment));
  seen_.push_back(std::move(moment));
  if (seen_.size() >= frames_to_see_) settle();
}

void Cadence::finish() {
  if (!seen_.empty()) settle();
}

bool Cadence::has_seen_pulldown() const {
  return std::ranges::any_of(seen_,
                             [](const Moment& each) { return each.first().repeat_pict == 1; });
}

bool Cadence::fits(AVRational rate) const {
  constexpr int64_t kJitter = 2500;
  const int64_t period = microseconds(1, av_inv_q(rate));
  // Pulldown puts a frame a fifth of a period from its place.
  const int64_t leeway = std::min(period / 4, has_seen_pulldown() ? period : kJitter);
  const int64_t start = start_of(seen_[0].first());
  if (seen_.size() == 1) return std::abs(end_of(seen_[0].first()) - start - period) <= leeway;
  for (int64_t index = 1; index < std::ssize(seen_); ++index) {
    const int64_t place = start + microseconds(index, av_inv_q(rate));
    if (std::abs(start_of(seen_[index].first()) - place) > leeway) return false;
  }
  return true;
}

// A header may count fields, or the frames that pulldown makes; and fields may have become frames.
void Cadence::settle() {
  // A rate that was guessed from the uneven times of pulldown is only near the true one.
  if (constexpr AVRational kFilm = {24000, 1001};
      has_seen_pulldown() && !is_a_whole_standard(rate_) && fits(kFilm))
    rate_ = kFilm;
  for (const AVRational factor : {AVRational{1, 1}, {4, 5}, {2, 1}, {1, 2}, {2, 5}}) {
    const AVRational rate = usual_rate(av_mul_q(rate_, factor));
    if (!fits(rate)) continue;
    rate_ = rate;
    break;
  }
  rate_ = usual_rate(rate_);
  time_base_ = time_base_for(rate_, seen_[0].first().time_base);
  period_ = std::max<int64_t>(av_rescale_q(1, av_inv_q(rate_), time_base_), 1);
  for (Moment& moment : std::exchange(seen_, {})) even_out(std::move(moment));
}

void Cadence::even_out(Moment moment) {
  const AVFrame& frame = moment.first();
  int64_t pts = av_rescale_q(frame.pts, frame.time_base, time_base_);
  int64_t duration = av_rescale_q(frame.duration, frame.time_base, time_base_);

  const bool repeats_field = frame.repeat_pict == 1;
  const bool is_pulldown = std::exchange(latest_repeats_field_, repeats_field) || repeats_field;
  const int64_t rounding = av_cmp_q(frame.time_base, time_base_) != 0
                               ? av_rescale_q_rnd(1, frame.time_base, time_base_, AV_ROUND_UP)
                               : 0;
  const int64_t leeway = std::min(is_pulldown ? period_ : rounding, period_ / 4);
  if (latest_) {
    const int64_t even =
        *latest_ + std::max<int64_t>((pts - *latest_ + period_ / 2) / period_, 1) * period_;
    pts = std::abs(pts - even) <= leeway ? even : std::max(pts, *latest_ + 1);
  }
  if (std::abs(duration - period_) <= leeway) duration = period_;
  latest_ = pts;
  moment.set_times(pts, duration, time_base_);
  sink_(std::move(moment));
}

}  // namespace gpuscale::cli
