// Dolby Vision and HDR10+, through the filters and the command.
#include "hosts/harness/clips.hpp"
#include "hosts/harness/dolby_vision.hpp"
#include "hosts/harness/film_test.hpp"

namespace gpuscale::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

class DynamicHdr : public FilmTest {
 protected:
  static constexpr const char* kPicture =
      "-f lavfi -i nullsrc=s=160x144:d=0.04,format=yuv420p10le,"
      "geq=200+500*X/W:512+40*sin(Y/12):512+40*cos(Y/12),setparams=";
  static constexpr const char* kHdr10 =
      "range=tv:colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084";

  // Also leaves it with no RPU, as plain.hevc.
  void make_dolby_vision(int profile, bool has_matrices = true) const {
    ffmpeg(concat("-y ", kPicture, profile == 5 ? "range=pc" : kHdr10, " plain.hevc"));
    write_file(folder() / "in.hevc",
               with_dolby_vision_rpu(read_file(folder() / "plain.hevc"), profile, has_matrices));
  }

  std::string filter(const std::string& input, const std::string& filter,
                     const std::string& output) const {
    return ffmpeg("-y -i " + input + " -vf " + filter + ":backend=" + GetParam() +
                  ",showinfo=checksum=0 -c:v ffv1 " + output)
        .err;
  }

  // As FFmpeg's decoder reads it, with its checksums checked.
  std::string side_data_of(const std::string& file) const {
    return ffmpeg("-xerror -err_detect crccheck+explode -i " + file +
                  " -vf showinfo=checksum=0 -f null -")
        .err;
  }

  void expect_same_picture(const std::string& file, const std::string& other,
                           const std::string& format) const {
    const Description description(format, 80, 72);
    expect_near(decode(file, description).at(0), decode(other, description).at(0), 1);
  }
};

TEST_P(DynamicHdr, ToneMappingAppliesTheRpu) {
  const std::string sdr = "cuda_tonemap=80:72:format=yuv420p:dither=none:range=limited";
  for (const int profile : {5, 8}) {
    make_dolby_vision(profile);
    filter("plain.hevc", concat("setparams=", kHdr10, ":range=pc,", sdr), "expected.mkv");
    EXPECT_THAT(filter("in.hevc", sdr, "filter.mkv"), Not(HasSubstr("Dolby Vision")));
    expect_same_picture("filter.mkv", "expected.mkv", "yuv420p");
    convert(
        "in.hevc --factor 0.5 --tonemap auto --format yuv420p --dither none --range limited "
        "--codec ffv1 -o command.mkv");
    expect_same_picture("command.mkv", "expected.mkv", "yuv420p");
  }
}

TEST_P(DynamicHdr, Profile5BecomesHdr10) {
  make_dolby_vision(5);
  filter("plain.hevc", concat("setparams=", kHdr10, ":range=pc,cuda_scale=80:72:range=limited"),
         "expected.mkv");
  convert("in.hevc --factor 0.5 --codec ffv1 -o command.mkv");
  EXPECT_THAT(filter("in.hevc", "cuda_lanczos=0.5", "filter.mkv"), Not(HasSubstr("Dolby Vision")));
  for (const std::string file : {"command.mkv", "filter.mkv"}) {
    EXPECT_THAT(values(file, "stream=color_range,color_space,color_transfer,color_primaries"),
                ElementsAre("tv", "bt2020nc", "smpte2084", "bt2020"));
    expect_same_picture(file, "expected.mkv", "yuv420p10le");
  }
}

TEST_P(DynamicHdr, Profile5ThatCannotBeAppliedIsRefused) {
  make_dolby_vision(5, false);
  expect_failure("in.hevc -o out.mp4 --backend " + GetParam(), kFailed, "Dolby Vision");
  expect_ffmpeg_refuses("-i in.hevc -vf cuda_lanczos=2 -f null -", "Dolby Vision");
  for (const std::string file : {"in.hevc", "plain.hevc"})
    expect_ffmpeg_refuses("-i " + file + " -vf cuda_tonemap -f null -", "Dolby Vision");
}

TEST_P(DynamicHdr, Profile8ThatCannotBeAppliedIsItsBaseLayer) {
  make_dolby_vision(8, false);
  filter("plain.hevc", "cuda_tonemap=80:72", "expected.mkv");
  filter("in.hevc", "cuda_tonemap=80:72", "out.mkv");
  expect_same_picture("out.mkv", "expected.mkv", "yuv420p10le");
}

TEST_P(DynamicHdr, AResizeKeepsProfile8AndScalesItsBars) {
  make_dolby_vision(8);
  convert("in.hevc --size 320x216 --codec hevc -o out.mp4");
  EXPECT_THAT(probe("out.mp4", "stream_side_data"),
              IsSupersetOf({"dv_profile=8", "dv_bl_signal_compatibility_id=1"}));
  EXPECT_THAT(side_data_of("out.mp4"), HasSubstr("Dolby Vision Metadata"));
  EXPECT_EQ(bars_in_last_rpu(sh("ffmpeg -v error -i out.mp4 -c copy -f hevc -")),
            (std::array{8, 16, 18, 24}));

  convert("in.hevc --crop 160x112+0+12 --codec hevc -o cut.hevc");
  EXPECT_EQ(bars_in_last_rpu(read_file(folder() / "cut.hevc")), (std::array{0, 0, 0, 0}));
}

TEST_P(DynamicHdr, AResizeKeepsHdr10PlusAndScalesItsWindows) {
  ffmpeg(concat(kPicture, kHdr10, " plain.hevc"));
  write_file(folder() / "in.hevc", with_hdr10_plus(read_file(folder() / "plain.hevc")));
  const auto is_scaled = AllOf(HasSubstr("window_upper_left_corner: (32.0000,48.0000)"),
                               HasSubstr("window_lower_right_corner: (160.0000,144.0000)"),
                               HasSubstr("average_maxrgb: 0.0123"));
  EXPECT_THAT(filter("in.hevc", "cuda_scale=320:216", "out.mkv"), is_scaled);
  convert("in.hevc --size 320x216 --codec hevc -o out.mp4");
  EXPECT_THAT(side_data_of("out.mp4"), is_scaled);

  convert("in.hevc --tonemap auto --codec hevc -o sdr.mp4");
  EXPECT_THAT(side_data_of("sdr.mp4"), Not(HasSubstr("average_maxrgb")));
}

INSTANTIATE_TEST_SUITE_P(On, DynamicHdr, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
