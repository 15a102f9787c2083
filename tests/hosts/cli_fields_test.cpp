// Interlaced video keeps its fields where the output carries them, and otherwise shows no combs.
#include <cmath>
#include <set>
#include <span>

#include "hosts/harness/film_test.hpp"

namespace gpuscale::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;
using testing::Lt;

// Means of the difference between a pixel and the one below, in codes.
constexpr double kCombed = 15;
constexpr double kClean = 3;

class CliFields : public FilmTest {
 protected:
  // Upright stripes that move, so that rows differ only where two fields are woven.
  void make(const std::string& rate, const std::string& filters, int frames,
            const std::string& rest) const {
    ffmpeg("-f lavfi -i nullsrc=s=192x144:r=" + rate + ",geq=128+90*sin((X+5*N)/9):128:128," +
           filters + " -frames:v " + std::to_string(frames) + ' ' + rest);
  }

  void make_interlaced(const std::string& order, int frames, const std::string& file) const {
    make("50", "interlace=" + order + ":lowpass=0", frames,
         "-flags +ilme+ildct -c:v mpeg2video -q 2 " + file);
  }

  std::vector<double> combing_in(const std::string& file, bool is_turned = false) const {
    std::vector<double> means;
    for (const Grid<float>& luma : lumas(file)) {
      double sum = 0;
      for (int y = 1; y < luma.height; ++y) {
        for (int x = 1; x < luma.width; ++x)
          sum += std::abs(luma.at(x, y) - (is_turned ? luma.at(x - 1, y) : luma.at(x, y - 1)));
      }
      means.push_back(sum / static_cast<double>(luma.samples.size()));
    }
    EXPECT_FALSE(means.empty());
    return means;
  }

  size_t different_frames(const std::string& file) const {
    const std::vector<std::string> sums = frame_sums(file);
    return std::set(sums.begin(), sums.end()).size();
  }
};

TEST_P(CliFields, AreKeptInTheirTrueOrderWhereTheOutputCarriesThem) {
  for (const std::string order : {"tff", "bff"}) {
    make_interlaced(order, 60, "in.ts");
    for (const std::string output : {"out.mp4", "out.y4m", "out.mpg --codec mpeg2video",
                                     "out.mov --codec prores", "out.mkv --codec ffv1"}) {
      SCOPED_TRACE(concat(order, " to ", output));
      convert("in.ts -o " + output);
      const std::string file = split(output, ' ').at(0);
      EXPECT_THAT(values(file, "frame=interlaced_frame"), Each("1"));
      EXPECT_THAT(values(file, "frame=top_field_first"), Each(order == "tff" ? "1" : "0"));
      EXPECT_THAT(combing_in(file), Each(Gt(kCombed)));
    }
  }
}

TEST_P(CliFields, AreDeinterlacedWhereItDoesNot) {
  make_interlaced("tff", 10, "in.ts");
  for (const std::string output : {"out.webm", "out.mp4 --codec hevc", "out.avi --codec mjpeg",
                                   "out.png", "out.jpg --start 0.2", "out.png --start 0.36",
                                   "out.gif", "out.mp4 --fps 10", "out.mp4 --deinterlace frame"}) {
    SCOPED_TRACE(output);
    convert("in.ts -o " + output);
    const std::string file = split(output, ' ').at(0);
    EXPECT_THAT(values(file, "frame=interlaced_frame"), Each("0"));
    EXPECT_THAT(combing_in(file), Each(Lt(kClean)));
  }
  convert("in.ts -o {frame}.png");
  EXPECT_THAT(combing_in("000010.png"), Each(Lt(kClean)));
  convert("in.ts --deinterlace off -o out.png");
  EXPECT_THAT(combing_in("out.png"), Each(Gt(kCombed)));
}

TEST_P(CliFields, StayOnTheGpuWhileTheyAreDeinterlaced) {
  make_interlaced("tff", 4, "in.ts");
  EXPECT_THAT(convert("in.ts --explain -o out.webm").out,
              HasSubstr(GetParam() == "cuda" ? "from CUDA frames" : "from software frames"));
}

TEST_P(CliFields, AQuarterTurnDeinterlaces) {
  make_interlaced("bff", 6, "in.mov");
  ffmpeg("-display_rotation 90 -i in.mov -c copy turned.mov");
  for (const std::string job : {"in.mov --rotate 90", "turned.mov"}) {
    convert(job + " -o out.mp4");
    EXPECT_THAT(values("out.mp4", "stream=width,field_order:stream_side_data=rotation"),
                ElementsAre("144", "progressive"));
    EXPECT_THAT(combing_in("out.mp4", true), Each(Lt(kClean)));
  }
}

TEST_P(CliFields, EachBecomesAFrameInItsOrder) {
  make("50", "null", 20, "truth.y4m");
  const std::vector<Grid<float>> truth = lumas("truth.y4m");
  for (const std::string order : {"tff", "bff"}) {
    make_interlaced(order, 10, "in.ts");
    for (const std::string option : {"--fps 50", "--deinterlace field"}) {
      convert("in.ts -o out.y4m " + option);
      EXPECT_THAT(values("out.y4m", "stream=r_frame_rate"), ElementsAre("50/1"));
      const std::vector<Grid<float>> made = lumas("out.y4m");
      ASSERT_EQ(made.size(), truth.size());
      for (size_t frame = 0; frame < made.size(); ++frame) {
        double error = 0;
        for (int x = 0; x < 192; ++x)
          error += std::abs(made[frame].at(x, 70) - truth[frame].at(x, 70)) / 192;
        EXPECT_LT(error, 5) << order << ' ' << option << ", frame " << frame;
      }
    }
  }
}

TEST_P(CliFields, AStreamThatTurnsInterlacedOrChangesItsOrderShowsNoCombs) {
  make("25", "null", 10, "-c:v mpeg2video -q 2 logo.ts");
  make_interlaced("tff", 10, "top.ts");
  make_interlaced("bff", 10, "bottom.ts");
  sh("cat logo.ts top.ts >late.ts; cat top.ts bottom.ts >changes.ts");
  convert("late.ts -o out.mp4");
  EXPECT_THAT(combing_in("out.mp4"), testing::AllOf(testing::SizeIs(20), Each(Lt(kClean))));
  EXPECT_THAT(values("out.mp4", "stream=avg_frame_rate"), ElementsAre("25/1"));

  convert("changes.ts -o out.mp4");
  const std::vector<double> combing = combing_in("out.mp4");
  ASSERT_EQ(combing.size(), 20);
  EXPECT_THAT(std::span(combing).first(10), Each(Gt(kCombed)));
  EXPECT_THAT(std::span(combing).last(10), Each(Lt(kClean)));
}

TEST_P(CliFields, AreFoundHoweverTheyAreMarked) {
  const std::string weave = "interlace=lowpass=0";
  make("50", weave, 5, "-c:v utvideo by_container.mkv");
  make("50", weave, 1, "single.y4m");
  make("50", weave + ",setfield=prog", 5, "unmarked.y4m");
  for (const std::string job : {"by_container.mkv", "single.y4m", "unmarked.y4m --interlaced 1"}) {
    convert(job + " --codec vp9 -o out.mkv");
    EXPECT_THAT(combing_in("out.mkv"), Each(Lt(kClean))) << job;
  }
  convert("by_container.mkv --interlaced 0 --codec vp9 -o out.mkv");
  EXPECT_THAT(combing_in("out.mkv"), Each(Gt(kCombed)));
}

TEST_P(CliFields, AProgressiveFilmOrAnAdam7PngIsLeftAlone) {
  ffmpeg("-f lavfi -i testsrc2=s=160x144:d=0.2 in.y4m");
  convert("in.y4m --deinterlace field -o out.y4m");
  EXPECT_EQ(frame_sums("out.y4m"), frame_sums("in.y4m"));
  ffmpeg("-i in.y4m -frames:v 1 -flags +ildct -update 1 in.png");
  convert("in.png -o out.png");
  EXPECT_EQ(frame_sums("out.png"), frame_sums("in.png"));
}

TEST_P(CliFields, DetelecineGivesTheFilmsFramesBack) {
  make("24000/1001", "telecine,setfield=tff", 50, "-flags +ilme+ildct -c:v mpeg2video -q 2 in.ts");
  convert("in.ts --detelecine --decoders 3 -o out.y4m");
  EXPECT_THAT(values("out.y4m", "stream=field_order,r_frame_rate"),
              ElementsAre("progressive", "24000/1001"));
  EXPECT_THAT(combing_in("out.y4m"), testing::AllOf(testing::SizeIs(40), Each(Lt(kClean))));
  EXPECT_EQ(different_frames("out.y4m"), 40);
}

INSTANTIATE_TEST_SUITE_P(On, CliFields, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
