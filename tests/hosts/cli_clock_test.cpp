// Rates, timestamps, timecodes and captions.
#include "hosts/harness/film_test.hpp"
#include "hosts/harness/mpeg2.hpp"

namespace gpuscale::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class CliClock : public FilmTest {
 protected:
  // A frame's luma tells its number.
  void make_numbered(const std::string& rate, int frames, const std::string& rest) const {
    ffmpeg("-f lavfi -i nullsrc=s=160x144:r=" + rate + ",geq=20+N:128:128 -frames:v " +
           std::to_string(frames) + ' ' + rest);
  }

  std::vector<int> numbers_in(const std::string& file) const {
    std::vector<int> numbers;
    for (const Grid<float>& luma : lumas(file))
      numbers.push_back(static_cast<int>(luma.samples[0]) - 20);
    return numbers;
  }

  void expect_even(const std::string& file, size_t frames, double rate,
                   double leeway = 1e-3) const {
    const std::vector<double> shown = times(file);
    ASSERT_EQ(shown.size(), frames) << file;
    for (size_t index = 0; index < frames; ++index)
      ASSERT_NEAR(shown[index] - shown[0], index / rate, leeway) << file << ", frame " << index;
  }
};

constexpr const char* kLossless = "-c:v ffv1 -fps_mode passthrough ";

TEST_P(CliClock, FpsTakesTheNearestFrame) {
  make_numbered(
      "30", 60,
      std::string("-vf settb=1/90000,setpts=N*3000-mod(N\\,2)*180 -enc_time_base 1/90000 ") +
          kLossless + "in.nut");
  for (const double rate : {30.0, 25.0, 24.0, 7.0, 0.9, 50.0}) {
    convert("in.nut --size 16x16 -o out.y4m --fps " + std::to_string(rate));
    const std::vector<int> numbers = numbers_in("out.y4m");
    EXPECT_EQ(numbers.size(), std::ceil(2 * rate));
    for (size_t slot = 0; slot < numbers.size(); ++slot)
      ASSERT_LE(std::abs(numbers[slot] - std::min(slot * 30 / rate, 59.0)), 0.56)
          << rate << " a second, slot " << slot;
  }
}

TEST_P(CliClock, AFrameAfterAPauseIsNotShownEarly) {
  make_numbered("25", 4, std::string("-vf setpts=PTS+gte(N\\,2)*6/TB ") + kLossless + "in.mkv");
  convert("in.mkv --fps 1 -o out.y4m");
  EXPECT_THAT(numbers_in("out.y4m"), ElementsAre(0, 1, 1, 1, 1, 1, 2));
}

TEST_P(CliClock, AFileWithNoTimesKeepsTheLengthOfAVariableRate) {
  make_numbered("25", 4, std::string("-vf setpts=N*(N+1)/2 ") + kLossless + "in.mkv");
  convert("in.mkv -o out.y4m");
  EXPECT_THAT(numbers_in("out.y4m"), ElementsAre(0, 1, 1, 2, 2, 2, 3));
}

TEST_P(CliClock, OneBadTimestampCostsNoOtherFrameItsTime) {
  ffmpeg(
      "-f lavfi -i testsrc2=s=160x144:d=4 -f lavfi -i sine=d=4:r=48000 -c:a ac3 -c:v libx264 "
      "-preset ultrafast whole.ts");
  const std::string film = read_file(folder() / "whole.ts");
  // A timestamp's five bytes have its bit 29 (1.7 hours) and its bit 18 (3 seconds) here.
  const std::pair<size_t, int> flips[] = {{1, 0x80}, {2, 0x10}};
  for (const auto& [stream, index] :
       {std::pair{"v", 0}, {"v", 1}, {"v", 50}, {"v", 70}, {"a", 1}, {"a", 4}}) {
    std::vector<std::string> positions = values("whole.ts", "packet=pos", stream);
    std::erase(positions, "N/A");
    const size_t stamp =
        film.find(std::string("\0\0\1", 3), std::stoul(positions.at(index)) + 4) + 9;
    for (const auto& [byte, bit] : flips) {
      SCOPED_TRACE(testing::Message() << stream << " packet " << index << ", byte " << byte);
      std::string damaged = film;
      damaged[stamp + byte] = static_cast<char>(damaged[stamp + byte] ^ bit);
      write_file(folder() / "in.ts", damaged);
      convert("in.ts --size 16x16 -o out.mp4");
      expect_even("out.mp4", 100, 25);
      EXPECT_THAT(times("out.mp4").at(0), DoubleNear(0, 0.05));
      EXPECT_THAT(times("out.mp4", "a").back(), DoubleNear(4, 0.05));
    }
  }
}

TEST_P(CliClock, OneBadTimeToShowAFrameIsMended) {
  ffmpeg("-f lavfi -i testsrc2=s=160x144:d=4 -x264-params b-adapt=0:bframes=2 whole.mkv");
  for (const std::string file : {"in.ts", "in.mp4", "in.mkv"}) {
    for (const std::string frame : {"0", "40", "41"}) {
      SCOPED_TRACE(concat(file, ", frame ", frame));
      ffmpeg(concat("-i whole.mkv -c copy -use_editlist 0 -bsf:v setts=dts=DTS:pts=PTS+eq(N\\,",
                    frame, ")*3600/TB ", file));
      convert(file + " --size 16x16 -o out.mkv");
      expect_even("out.mkv", 100, 25);
      EXPECT_THAT(times("out.mkv").at(0), DoubleNear(0, 0.1));
    }
  }
}

TEST_P(CliClock, AConstantRateStaysConstantAndIsStatedTruly) {
  for (const auto& [rate, value] : {std::pair<std::string, double>{"24000/1001", 24 / 1.001},
                                    {"60000/1001", 60 / 1.001},
                                    {"30/1", 30}}) {
    for (const std::string file : {"in.mkv", "in.ts", "in.flv"}) {
      SCOPED_TRACE(concat(file, " at ", rate));
      make_numbered(rate, 90, "-c:v libx264 " + file);
      for (const std::string excerpt : {"", " --start 0.5"}) {
        convert(file + excerpt + " --size 16x16 -o out.mp4");
        EXPECT_THAT(values("out.mp4", "stream=r_frame_rate,avg_frame_rate"), Each(rate));
        expect_even("out.mp4", times("out.mp4").size(), value, 2e-6);
      }
    }
  }
}

TEST_P(CliClock, SoftTelecineIsAFilm) {
  // The slices change the packets, and so the rate that Matroska's header is given: 119/4, and 31.
  for (const std::string slices : {"1", "8"}) {
    ffmpeg("-y -f lavfi -i testsrc2=s=160x144:r=30000/1001 -frames:v 48 -flags +ilme -threads " +
           slices + " plain.m2v");
    write_file(folder() / "in.m2v", with_soft_telecine(read_file(folder() / "plain.m2v")));
    ffmpeg("-y -fflags genpts -i in.m2v -c copy in.vob");
    ffmpeg("-fflags genpts -i in.vob -c copy in" + slices + ".mkv");
  }
  for (const std::string job : {"in.m2v", "in.vob", "in1.mkv", "in8.mkv", "in.vob --detelecine"}) {
    for (const std::string output : {"out.y4m", "out.mkv", "out.mp4"}) {
      SCOPED_TRACE(job);
      convert(concat(job, " -o ", output));
      EXPECT_THAT(values(output, "stream=r_frame_rate,avg_frame_rate"), Each("24000/1001"))
          << output;
      expect_even(output, 48, 24 / 1.001);
    }
  }
}

TEST_P(CliClock, ASubtitleThatIsShownAtAnExcerptsStartIsKept) {
  write_file(folder() / "in.srt", "1\n00:00:01,000 --> 00:00:06,000\nLong line\n\n");
  make_numbered("25", 150, "-g 25 plain.mkv");
  ffmpeg("-i plain.mkv -i in.srt -c copy in.mkv");
  convert("in.mkv --start 4 -o out.mkv");
  EXPECT_THAT(ffmpeg("-i out.mkv -f srt -").out,
              HasSubstr("00:00:00,000 --> 00:00:02,000\nLong line"));
}

TEST_P(CliClock, ATimecodeFollowsAnExcerptAndARate) {
  const std::tuple<std::string, std::string, std::string, std::string> cases[] = {
      {"25", "01:00:00:00", "--start 2", "01:00:02:00"},
      {"25", "23:59:59:20", "--start 0.4", "00:00:00:05"},
      {"25", "01:00:00:20", "--fps 50", "01:00:00:40"},
      {"30000/1001", "00:00:59;00", "--start 1.001", "00:01:00;02"},
      {"30000/1001", "01:00:00;00", "--start 1.001 --fps 25", "01:00:01:00"}};
  for (const auto& [rate, timecode, options, moved] : cases) {
    make_numbered(rate, 70, "-timecode " + timecode + " in.mov");
    for (const std::string output : {"out.mov", "out.mkv"}) {
      convert(concat("in.mov ", options, " -o ", output));
      EXPECT_THAT(values(output, "stream_tags=timecode"), testing::Contains(moved)) << options;
    }
  }
}

TEST_P(CliClock, CaptionsSurviveAnyRateAndCodecThatCanCarryThem) {
  const std::string text = "EVERY LETTER COMES ONCE";
  ffmpeg(
      "-f lavfi -i testsrc2=s=160x144:r=30000/1001,setfield=tff -frames:v 150 -flags +ilme "
      "plain.m2v");
  write_file(folder() / "in.m2v", with_caption(read_file(folder() / "plain.m2v"), text));
  ffmpeg("-fflags genpts -i in.m2v -c copy in.ts");
  for (const std::string options :
       {"", "--fps 24", "--fps 60", "--fps 2", "--fps 25 --decoders 3", "--codec hevc",
        "--codec mpeg2video", "--deinterlace field", "--detelecine"}) {
    convert("in.ts --size 64x64 -o out.mkv " + options);
    const std::string read =
        ffmpeg("-f lavfi -i movie=out.mkv[out0+subcc] -map s -c:s text -f srt -").out;
    EXPECT_THAT(read, testing::ContainsRegex("--> 00:00:01,[0-4]..\n" + text + "\n\n$")) << options;
  }
  EXPECT_THAT(convert("in.ts --size 64x64 -o out.webm").err,
              HasSubstr("leaving out the closed captions"));
}

TEST_P(CliClock, TwoFramesOfHevcAreWritten) {
  make_numbered("25", 2, "in.mkv");
  convert("in.mkv --codec hevc -o out.mp4");
  EXPECT_THAT(values("out.mp4", "packet=dts_time"), ElementsAre("0.000000", "0.040000"));
}

INSTANTIATE_TEST_SUITE_P(On, CliClock, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
