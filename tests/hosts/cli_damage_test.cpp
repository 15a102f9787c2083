// A film that ends early is an error, and a glitch in a whole one is a warning.
#include "hosts/harness/cli_test.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

using testing::HasSubstr;

constexpr const char* kCard = "-f lavfi -i testsrc2=s=160x144:d=6 -g 25 ";

class CliDamage : public CliTest {
 protected:
  std::string make(const std::string& options, const std::string& file) const {
    ffmpeg(kCard + options + ' ' + file);
    return read_file(folder() / file);
  }

  static std::vector<std::string> backends() {
    return why_no_gpu() ? std::vector<std::string>{"cpu"} : std::vector<std::string>{"cpu", "cuda"};
  }

  size_t packet_position(const std::string& file, size_t index) const {
    return std::stoul(split(probe(file, "packet=pos").at(index), '=').at(1));
  }

  // A stream's bad frames each get a warning before the error, hence --quiet.
  void expect_cut_short(const std::string& file, const std::string& backend = "cpu") const {
    SCOPED_TRACE(file);
    for (const char* decoders : {"1", "3"}) {
      std::string job = file + " --size 32x32 --overwrite -o out.y4m --backend ";
      job.append(backend).append(" --decoders ").append(decoders);
      expect_failure(job + " --quiet", kFailed, file + " is cut short");
      EXPECT_THAT(gpuscale(job + " --lenient").err, HasSubstr("warning: " + file + " is damaged"));
      EXPECT_THAT(frame_sums("out.y4m").size(), testing::AllOf(testing::Gt(60), testing::Lt(120)));
      std::filesystem::remove(folder() / "out.y4m");
    }
  }

  void expect_one_bad_packet_to_be_left_out(const std::string& backend) const {
    std::string film = make("-preset ultrafast", "in.mp4");
    film.replace(packet_position("in.mp4", 99), 4, "\x7f\xff\xff\xff");  // the first unit's length
    write_file(folder() / "in.mp4", film);
    for (const char* decoders : {" --decoders 1", " --decoders 3"}) {
      EXPECT_THAT(gpuscale("in.mp4 --overwrite -o out.mkv --backend " + backend + decoders).err,
                  testing::MatchesRegex("gpuscale: warning: in.mp4 is damaged[^\n]+\n"));
      EXPECT_EQ(frame_sums("out.mkv").size(), 149);
    }
  }

  // As a download that was given its room in advance.
  void make_with_empty_end(const std::string& options, const std::string& file) const {
    std::string film = make(options, file);
    const size_t size = film.size();
    film.resize(size * 3 / 5);
    film.resize(size);
    write_file(folder() / file, film);
  }
};

TEST_F(CliDamage, ACutFilmFailsUnlessLenient) {
  for (const auto& [options, file] : {std::pair{"-preset ultrafast", "in.mkv"},
                                      {"-preset ultrafast -movflags faststart", "in.mp4"},
                                      {"-c:v mjpeg", "in.avi"},
                                      {"-c:v flv", "in.flv"},
                                      {"", "in.y4m"}}) {
    const std::string film = make(options, file);
    write_file(folder() / file, film.substr(0, film.size() * 5 / 8));
    expect_cut_short(file);
  }
}

TEST_F(CliDamage, ACutBetweenPacketsIsFound) {
  const std::string film = make("-preset ultrafast -movflags faststart", "in.mp4");
  write_file(folder() / "in.mp4", film.substr(0, packet_position("in.mp4", 90)));
  expect_cut_short("in.mp4");
}

TEST_F(CliDamage, AFilmWhoseEndIsZerosFailsUnlessLenient) {
  for (const auto& [options, file] : {std::pair{"-preset ultrafast", "in.mkv"},
                                      {"-preset ultrafast -movflags faststart", "in.mp4"},
                                      {"-c:v mjpeg -movflags faststart", "in.mov"},
                                      {"-c:v mpeg4", "in.avi"}}) {
    make_with_empty_end(options, file);
    expect_cut_short(file);
  }
}

TEST_F(CliDamage, AFileThatIsShorterThanItSaysOrEndsInZerosFailsInEveryContainer) {
  for (const auto& [options, file] : {std::pair<std::string, std::string>{"", "in.mxf"},
                                      {"", "in.wmv"},
                                      {"", "in.flv"},
                                      {"", "in.avi"},
                                      {"", "in.nut"},
                                      {"-t 2", "in.gif"},
                                      {"-t 1", "in.apng"},
                                      {"-t 1", "in.webp"},
                                      {"-c:v libvpx -deadline realtime", "in.ogv"},
                                      {"-c:v libvpx -deadline realtime", "in.ivf"},
                                      {"-c:v prores -movflags faststart", "in.mov"},
                                      {"-movflags frag_keyframe+empty_moov", "in.mp4"}}) {
    const std::string whole = make(options, file);
    const std::string job = file + " --quiet --size 16x16 --backend cpu --discard";
    gpuscale(job);
    std::string cut = whole.substr(0, whole.size() * 61 / 100);
    for (const size_t size : {cut.size(), whole.size()}) {
      cut.resize(size);
      write_file(folder() / file, cut);
      expect_failure(job, kFailed, file);
    }
  }
}

TEST_F(CliDamage, ARecordingThatEndsInZerosFails) {
  for (const std::string file : {"in.ts", "in.mpg"}) {
    write_file(folder() / file, make("", file) + std::string(5000, '\0'));
    expect_failure(file + " --backend cpu --discard", kFailed, "it ends in zeros");
  }
}

TEST_F(CliDamage, ACutPictureFailsInEveryType) {
  for (const std::string type : {"png", "bmp", "tiff", "exr", "webp", "ppm", "tga", "jp2", "dpx",
                                 "qoi", "pcx", "sgi", "gif", "ras", "jls"}) {
    const std::string file = "in." + type;
    make_picture("testsrc2=s=160x144,noise=alls=20", file);
    scale(file + " -o whole.png");
    std::filesystem::resize_file(folder() / file,
                                 std::filesystem::file_size(folder() / file) * 3 / 5);
    expect_failure(file + " --quiet --backend cpu -o out.png", kFailed, file);
  }
}

TEST_F(CliDamage, APictureWithUnreadableExifDataIsStillWritten) {
  using namespace std::string_literals;
  ffmpeg("-f lavfi -i color=s=32x32 -frames:v 1 plain.webp");
  const std::string chunks = "WEBPVP8X\x0a\0\0\0\x08\0\0\0\x1f\0\0\x1f\0\0"s +
                             read_file(folder() / "plain.webp").substr(12) +
                             "EXIF\x08\0\0\0nonsense"s;
  ASSERT_LT(chunks.size(), 128);
  write_file(folder() / "in.webp", "RIFF"s + static_cast<char>(chunks.size()) + "\0\0\0"s + chunks);
  EXPECT_THAT(scale("in.webp -o out.png").err, HasSubstr("EXIF"));
  EXPECT_EQ(frame_sums("out.png").size(), 1);
}

TEST_F(CliDamage, OnlyMoreZerosThanAPlainAreaMakesEndAWebpEarly) {
  make_picture("testsrc2=s=6000x16,pad=6000:6000:0:0:white", "plain.webp");
  ASSERT_THAT(read_file(folder() / "plain.webp"), testing::EndsWith(std::string(2100, '\0')));
  EXPECT_EQ(scale("plain.webp --size 16x16 -o plain.png").err, "");

  make_with_empty_end("-frames:v 1", "in.webp");
  expect_failure("in.webp --backend cpu -o out.png", kFailed, "ends in zeros");
}

TEST_F(CliDamage, AnUnfinishedDownloadOfRawYuvFailsToo) {
  for (const std::string codec : {"v210", "rawvideo -pix_fmt uyvy422"}) {
    make_with_empty_end("-t 0.4 -movflags faststart -c:v " + codec, "in.mov");
    expect_failure("in.mov --backend cpu --discard", kFailed, "ends in zeros");
  }
}

TEST_F(CliDamage, ACopiedExcerptOfOpenGopsIsSound) {
  for (const std::string codec :
       {"libx264 -x264-params open-gop=1:b-adapt=0:bframes=5:repeat-headers=1", "mpeg2video -bf 2",
        "libx265 -preset ultrafast -x265-params log-level=error:bframes=3"}) {
    make("-c:v " + codec, "whole.mkv");
    for (const std::string file : {"in.mkv", "in.mp4", "in.ts"}) {
      ffmpeg("-ss 2.3 -i whole.mkv -t 2 -c copy " + file);
      for (const std::string& backend : backends())
        EXPECT_EQ(gpuscale(concat(file, " --discard --backend ", backend)).err, "")
            << codec << " in " << file << " on " << backend;
    }
  }
}

TEST_F(CliDamage, FramesLostFromAnHevcBroadcastGetAWarningOnEitherBackEnd) {
  make("-c:v libx265 -preset ultrafast -x265-params log-level=error", "whole.ts");
  ffmpeg("-i whole.ts -c copy -bsf:v noise=drop=between(n\\,55\\,58) in.ts");
  for (const std::string& backend : backends()) {
    for (const char* decoders : {" --decoders 1", " --decoders 3"})
      EXPECT_THAT(gpuscale("in.ts --discard --backend " + backend + decoders).err,
                  HasSubstr("in.ts is damaged"))
          << backend;
  }
}

TEST_F(CliDamage, APipeThatEndsWithinAFrameFails) {
  make("", "in.y4m");
  const Outcome outcome = shell("head -c 200000 in.y4m | gpuscale - --backend cpu -o out.mp4");
  EXPECT_EQ(outcome.exit_code, kFailed);
  EXPECT_THAT(outcome.err, HasSubstr("standard input is cut short"));
  EXPECT_THAT(files_under("."), testing::ElementsAre("in.y4m"));
}

TEST_F(CliDamage, AnMp4InAPipeMayNotEndBetweenItsFrames) {
  make("-preset ultrafast -movflags faststart", "in.mp4");
  succeeded(shell("cat in.mp4 | gpuscale - --backend cpu -o whole.mkv"));
  const Outcome outcome = shell(concat("head -c ", std::to_string(packet_position("in.mp4", 50)),
                                       " in.mp4 | gpuscale - --backend cpu -o out.mkv"));
  EXPECT_EQ(outcome.exit_code, kFailed);
  EXPECT_THAT(outcome.err, HasSubstr("standard input is cut short"));
}

TEST_F(CliDamage, AnExcerptBeforeTheCutIsWhole) {
  const std::string film = make("-preset ultrafast -movflags faststart", "in.mp4");
  write_file(folder() / "in.mp4", film.substr(0, film.size() * 3 / 4));
  EXPECT_EQ(scale("in.mp4 --start .48 --duration 1 -o out.mkv").err, "");
  EXPECT_EQ(frame_sums("out.mkv").size(), 25);
}

TEST_F(CliDamage, ABroadcastMayStopAnywhere) {
  const std::string film = make("-preset ultrafast", "in.ts");
  write_file(folder() / "in.ts", film.substr(0, packet_position("in.ts", 90) + 100));
  scale("in.ts -o out.mkv");
  EXPECT_EQ(frame_sums("out.mkv").size(), 90);
}

TEST_F(CliDamage, ABroadcastGoesOnAfterALongGapButMayNotEndInOne) {
  const std::string film = make("-preset ultrafast", "in.ts");
  const std::string gap(size_t{188} * 1000, '\0');
  const size_t middle = packet_position("in.ts", 90);
  write_file(folder() / "in.ts", film.substr(0, middle) + gap + film.substr(middle));
  EXPECT_THAT(scale("in.ts -o out.mkv").err, HasSubstr("warning: in.ts is damaged"));
  EXPECT_EQ(frame_sums("out.mkv").size(), 150);
  write_file(folder() / "in.ts", film.substr(0, middle) + gap);
  expect_cut_short("in.ts");
}

TEST_F(CliDamage, AStreamThatStartsWithoutAKeyframeBeginsAtTheFirstOne) {
  make("", "whole.mkv");
  const std::vector<std::string> sums = frame_sums("whole.mkv");
  for (const std::string file : {"late.ts", "late.mkv"}) {
    ffmpeg("-i whole.mkv -c copy -copyinkf -bsf:v noise=drop=lt(n\\,7) " + file);
    for (const char* decoders : {" --decoders 1", " --decoders 3"}) {
      scale(file + decoders + " --codec ffv1 -o out.mkv");
      EXPECT_EQ(frame_sums("out.mkv"), std::vector(sums.begin() + 25, sums.end())) << file;
    }
  }
}

TEST_F(CliDamage, OneBadPacketIsLeftOut) { expect_one_bad_packet_to_be_left_out("cpu"); }

TEST_F(CliDamage, NvdecTellsAGlitchFromALostEnd) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  expect_one_bad_packet_to_be_left_out("cuda");
  make_with_empty_end("-preset ultrafast -movflags faststart", "zeros.mp4");
  expect_cut_short("zeros.mp4", "cuda");
}

TEST_F(CliDamage, CorruptFramesGetOneWarning) {
  ffmpeg("-f lavfi -i testsrc2=s=320x240:d=1 -c:v mpeg2video -threads 1 in.mkv");
  ffmpeg("-i in.mkv -c copy -bsf:v noise=amount=300*not(key) noisy.mkv");
  EXPECT_THAT(scale("noisy.mkv -o out.mp4").err,
              testing::MatchesRegex("gpuscale: warning: noisy.mkv is damaged[^\n]+: [^\n]+\n"));
}

}  // namespace
}  // namespace gpuscale::test
