#include "timing/timecode.hpp"

extern "C" {
#include <libavutil/timecode.h>
}

#include <algorithm>
#include <array>
#include <cmath>

namespace gpuscale::cli {

std::string move_timecode(const std::string& timecode, AVRational rate, int64_t later,
                          AVRational new_rate) {
  AVTimecode old{};
  AVTimecode moved{};
  const bool is_valid = av_timecode_init_from_string(&old, rate, timecode.c_str(), nullptr) >= 0;
  const int new_fps = static_cast<int>(std::lround(av_q2d(new_rate)));
  const bool may_drop = new_rate.den == 1001 && new_fps % 30 == 0;
  const int flags = AV_TIMECODE_FLAG_24HOURSMAX | (may_drop ? static_cast<int>(old.flags) : 0);
  const bool can_move = is_valid && av_timecode_init(&moved, new_rate, flags, 0, nullptr) >= 0;
  forget_logged_cause();
  if (!can_move) return "";

  int64_t frame =
      old.start + std::max<int64_t>(av_rescale_q(later, AV_TIME_BASE_Q, av_inv_q(rate)), 0);
  if (frame > INT32_MAX / 64) return "";
  // The hours, minutes and seconds stay as they read, whichever frames either count leaves out.
  const auto drops = [](const AVTimecode& code) {
    return (code.flags & AV_TIMECODE_FLAG_DROPFRAME) != 0;
  };
  if (drops(old) && !drops(moved))
    frame = av_timecode_adjust_ntsc_framenum2(static_cast<int>(frame), static_cast<int>(old.fps));
  std::array<char, AV_TIMECODE_STR_SIZE> text{};
  return av_timecode_make_string(&moved, text.data(),
                                 static_cast<int>(frame * moved.fps / old.fps));
}

}  // namespace gpuscale::cli
