// With --fps far below a film's rate, only what the wanted frames need is decoded.
#include <nlohmann/json.hpp>

#include "hosts/harness/film_test.hpp"
#include "hosts/harness/mpeg2.hpp"

namespace gpuscale::test {
namespace {

class Sparse : public FilmTest {
 protected:
  // The same frames as raw ones, which are never skipped. They come from the same
  // decoder, since those for MPEG-2 round differently.
  void make_film(const std::string& coding, const std::string& file) const {
    ffmpeg(
        concat("-y -f lavfi -i testsrc2=s=176x144:r=25:d=24 -pix_fmt yuv420p ", coding, " ", file));
    convert(file + " --decoders 1 -o whole.y4m");
  }

  // Returns into how many parts the film fell.
  int expect_same_frames(const std::string& file, const std::string& options) const {
    const Outcome outcome = convert(concat(file, " --json -o few.y4m ", options));
    EXPECT_EQ(outcome.err, "") << outcome;
    convert("whole.y4m -o all.y4m " + options);
    EXPECT_EQ(frame_sums("few.y4m"), frame_sums("all.y4m")) << file << ' ' << options;
    return nlohmann::json::parse(outcome.out)["files"][0]["segments"];
  }
};

TEST_P(Sparse, GivesTheFramesOfAWholeDecode) {
  for (const auto& [coding, file] :
       {std::pair{"-c:v libx264 -preset veryfast -g 30 -bf 3", "closed.mp4"},
        {"-c:v libx264 -preset veryfast -g 31 -bf 3 -x264-params open-gop=1:b-adapt=0", "open.mkv"},
        {"-c:v libx265 -preset ultrafast -g 31 -x265-params log-level=none", "hevc.mp4"},
        {"-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 40", "vp9.webm"},
        {"-c:v mpeg2video -g 15 -bf 2", "mpeg2.mkv"}}) {
    make_film(coding, file);
    const int parts = expect_same_frames(file, "--fps 1/3 --decoders 1");
    EXPECT_GT(parts, 4) << file;
    for (const char* options : {"--fps 0.27 --decoders 3", "--fps 1/4.9", "--fps 0.83",
                                "--fps 1/4 --start 2.48 --duration 14.1"})
      expect_same_frames(file, options);
  }
}

TEST_P(Sparse, KeepsAllOfTheSound) {
  make_film("-c:v libx264 -preset veryfast -g 30", "silent.mp4");
  ffmpeg("-i silent.mp4 -f lavfi -i sine=d=24 -c:v copy in.mp4");
  convert("in.mp4 --fps 1/5 -o out.mp4");
  EXPECT_EQ(values("out.mp4", "stream=nb_frames", "a"), values("in.mp4", "stream=nb_frames", "a"));
}

TEST_P(Sparse, KeepsEveryCaption) {
  ffmpeg("-f lavfi -i testsrc2=s=160x144:r=30000/1001:d=12 -g 6 plain.m2v");
  const std::string text = "EVERY LETTER OF THIS COMES ONCE";
  write_file(folder() / "in.m2v", with_caption(read_file(folder() / "plain.m2v"), text));
  ffmpeg("-fflags genpts -i in.m2v -c copy in.ts");
  convert("in.ts --fps 1 -o out.mkv");
  EXPECT_THAT(ffmpeg("-f lavfi -i movie=out.mkv[out0+subcc] -map s -c:s text -f srt -").out,
              testing::HasSubstr(text));
}

INSTANTIATE_TEST_SUITE_P(On, Sparse, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
