// The decoder mjpeg_cuda in ffmpeg, against libjpeg's pixels and the tags of FFmpeg's own decoder.
#include <regex>

#include "hosts/harness/jpeg_test.hpp"

namespace gpuscale::test {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

constexpr const char* kRaw = " -fps_mode passthrough -f rawvideo -";

std::vector<std::string> numbered_jpegs(int count) {
  std::vector<std::string> jpegs;
  for (int seed = 1; seed <= count; ++seed) jpegs.push_back(make_jpeg({.seed = seed}));
  return jpegs;
}

std::string planes_of(const std::vector<std::string>& jpegs) {
  std::string planes;
  for (const std::string& jpeg : jpegs) planes += libjpeg_planes(jpeg);
  return planes;
}

class MjpegCuda : public JpegTest {
 protected:
  // ffmpeg itself downloads the CUDA frames, unless `arguments` asks it to keep them.
  std::string decoder_options() const {
    return std::string(route().has_cuda_frames() ? "-hwaccel cuda " : "") +
           "-c:v mjpeg_cuda -backend " + backend() + ' ';
  }

  Outcome try_decode(const std::string& arguments) const {
    return try_ffmpeg("-v verbose " + decoder_options() + arguments);
  }

  Outcome run_decoder(const std::string& arguments, const std::string& gpu_path = "gpu") const {
    Outcome outcome = try_decode(arguments);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    expect_decoder(outcome.err, gpu_path);
    const char* other = route().has_cuda_frames() ? "to software frames" : "to CUDA frames";
    EXPECT_EQ(count_lines_with(outcome.err, other), 0) << outcome.err;
    return outcome;
  }

  // Through one of our filters, which gets the CUDA frames.
  std::vector<Picture> scale(const std::string& input, const std::string& filter,
                             const Description& output) const {
    const bool is_cuda = route().has_cuda_frames();
    const Outcome outcome =
        run_decoder((is_cuda ? "-hwaccel_output_format cuda -i " : "-i ") + input + " -vf " +
                    filter + ":backend=" + backend() +
                    (is_cuda ? ",hwdownload,format=" + output.format->name : "") + kRaw);
    expect_route(outcome.err, outcome);
    size_t bytes = 0;
    for (const auto& plane : output.planes()) bytes += plane.row_bytes * plane.rows;
    std::vector<Picture> frames;
    for (size_t start = 0; start < outcome.out.size(); start += bytes) {
      frames.push_back(picture_of(outcome.out.substr(start, bytes), output));
    }
    return frames;
  }

  // What showinfo says of each frame, but for the format, whose name CUDA frames change.
  // It logs a line in pieces, so no other thread may log meanwhile: the run is not verbose, and
  // `select` keeps the encoder from starting until the end.
  std::string shown_frames(const std::string& options, const std::string& input) const {
    const Outcome outcome = ffmpeg(options + "-noautorotate -i " + input +
                                   " -vf showinfo=checksum=0,select=0 -f null -");
    const std::regex frame_line(R"(showinfo.*?\] +((n:|color_range|side data|alpha).*))");
    std::string text;
    for (const std::string& line : split(outcome.err, '\n')) {
      if (std::smatch match; std::regex_search(line, match, frame_line)) {
        text += std::regex_replace(match.str(1), std::regex("fmt:\\w+"), "") + '\n';
      }
    }
    return text;
  }

  std::string expect_tags_as_ffmpeg(const std::string& input) const {
    run_decoder("-noautorotate -i " + input + " -f null -");
    std::string ours = shown_frames(decoder_options(), input);
    EXPECT_THAT(ours, HasSubstr("color_range"));
    EXPECT_EQ(ours, shown_frames("", input));
    return ours;
  }
};

TEST_P(MjpegCuda, GivesEveryFrameOfEachContainerInOrder) {
  const std::vector<std::string> jpegs = numbered_jpegs(11);
  for (const std::string file : {"in.avi", "in.mov", "in.mkv", "in.mjpeg"}) {
    make_stream(file, jpegs);
    EXPECT_TRUE(run_decoder("-i " + file + kRaw).out == planes_of(jpegs)) << file;
  }
}

TEST_P(MjpegCuda, GivesThePlanesWhereTheFramesCanHoldThemAndOtherwiseRgb) {
  struct Case {
    JpegRecipe recipe;
    bool software_holds;
    bool cuda_holds;
  };
  for (const auto& [recipe, software_holds, cuda_holds] :
       {Case{{.width = 75, .height = 38}, true, true},
        Case{{.width = 75, .height = 37, .down = 1}, true, true},
        Case{{.width = 1, .height = 1, .across = 1, .down = 1}, true, true},
        Case{{.across = 1}, true, false}, Case{{.across = 4, .down = 1}, true, false},
        Case{{.colour = GPUSCALE_JPEG_GRAY}, true, false}, Case{{.across = 4}, false, false},
        Case{{.colour = GPUSCALE_JPEG_RGB}, false, false},
        Case{{.colour = GPUSCALE_JPEG_CMYK}, false, false}}) {
    const std::string jpeg = make_jpeg(recipe);
    put("in.jpg", jpeg);
    const bool is_cuda = route().has_cuda_frames();
    std::string expected = libjpeg_planes(jpeg);
    if (!(is_cuda ? cuda_holds : software_holds)) {
      expected.clear();
      const std::string rgb = libjpeg_rgb(jpeg);
      for (size_t pixel = 0; pixel < rgb.size(); pixel += 3) {
        expected.append(rgb, pixel, 3).append(is_cuda ? "\xff" : "");
      }
    }
    EXPECT_TRUE(run_decoder(std::string("-i in.jpg") + kRaw).out == expected)
        << "colour " << static_cast<int>(recipe.colour) << ", " << recipe.across << 'x'
        << recipe.down;
  }
}

TEST_P(MjpegCuda, DecodesProgressiveAndArithmeticFiles) {
  for (const JpegCoding coding : {JpegCoding::kProgressive, JpegCoding::kArithmetic}) {
    put("in.jpg", make_jpeg({.coding = coding}));
    const char* path = coding == JpegCoding::kArithmetic ? "hybrid" : "gpu";  // as it is tiny
    EXPECT_TRUE(run_decoder(std::string("-i in.jpg") + kRaw, path).out ==
                libjpeg_planes(get("in.jpg")));
  }
}

TEST_P(MjpegCuda, FeedsTheScalerWithCentredChroma) {
  std::vector<Picture> sources;
  const std::vector<std::string> jpegs = numbered_jpegs(20);
  sources.reserve(jpegs.size());
  for (const std::string& jpeg : jpegs) {
    sources.push_back(picture_of(libjpeg_planes(jpeg), jpeg_planes("yuv420p", 64, 48)));
  }
  make_stream("in.avi", jpegs);
  expect_scaled(scale("in.avi", "cuda_lanczos=0.5", jpeg_planes("yuv420p", 32, 24)), sources);
}

TEST_P(MjpegCuda, FollowsChangesOfSizeAndSampling) {
  std::vector<std::string> jpegs;
  std::vector<Picture> sources;
  for (const auto& [format, recipe] : {std::pair<const char*, JpegRecipe>{"yuv420p", {}},
                                       {"yuv420p", {.seed = 2}},
                                       {"yuv422p", {.down = 1}},
                                       {"yuv422p", {.width = 160, .height = 120, .down = 1}},
                                       {"yuv420p", {.width = 32, .height = 24}},
                                       {"yuv444p", {.across = 1, .down = 1}},
                                       {"yuv420p", {.seed = 3}}}) {
    jpegs.push_back(make_jpeg(recipe));
    sources.push_back(
        picture_of(libjpeg_planes(jpegs.back()), jpeg_planes(format, recipe.width, recipe.height)));
  }
  make_stream("in.avi", jpegs);
  expect_scaled(scale("in.avi", "cuda_scale=48:36:format=yuv444p", jpeg_planes("yuv444p", 48, 36)),
                sources);
}

TEST_P(MjpegCuda, KeepsTimestampsDurationsAndKeyFlags) {
  make_stream("in.mov", numbered_jpegs(7), "-bsf:v setts=ts=TS*(N+1):duration=DURATION*(2*N+2)");
  const std::string shown = expect_tags_as_ffmpeg("in.mov");
  EXPECT_EQ(count_lines_with(shown, "iskey:1 type:I"), 7) << shown;
  EXPECT_THAT(shown, HasSubstr("pts_time:1.68"));
}

TEST_P(MjpegCuda, TagsTheColourAndTheShape) {
  put("full.jpg", make_jpeg({.density_x = 4, .density_y = 3}));
  EXPECT_THAT(expect_tags_as_ffmpeg("full.jpg"),
              testing::AllOf(HasSubstr("color_range:pc color_space:bt470bg"),
                             HasSubstr("cl:center"), HasSubstr("sar:4/3")));
  put("limited.jpg", make_jpeg({.comment = "CS=ITU601"}));
  EXPECT_THAT(expect_tags_as_ffmpeg("limited.jpg"), HasSubstr("color_range:tv"));
}

TEST_P(MjpegCuda, AttachesTheProfileAndTheOrientation) {
  put("in.jpg", make_jpeg({.orientation = 6, .icc = make_icc_profile("RGB ", 70000)}));
  EXPECT_THAT(expect_tags_as_ffmpeg("in.jpg"),
              testing::AllOf(HasSubstr("ICC profile"), HasSubstr("70000"),
                             HasSubstr("rotation of -90.00 degrees")));
}

TEST_P(MjpegCuda, WeavesFieldsInTheContainersOrder) {
  // An odd number of rows in a field, so that its chroma is rounded up.
  const std::string first = make_jpeg({.height = 25});
  const std::string second = make_jpeg({.height = 25, .seed = 2});
  make_interlaced_avi("bottom.avi", {first + std::string(6, '\0') + second, second + first});
  ffmpeg("-i bottom.avi -c copy -field_order tt top.mov");

  const Description field("yuv420p", 64, 25);
  const std::string first_on_top = woven(libjpeg_planes(first), libjpeg_planes(second), field);
  const std::string second_on_top = woven(libjpeg_planes(second), libjpeg_planes(first), field);
  EXPECT_TRUE(run_decoder(std::string("-i bottom.avi") + kRaw).out == second_on_top + first_on_top);
  EXPECT_TRUE(run_decoder(std::string("-i top.mov") + kRaw).out == first_on_top + second_on_top);
  for (const auto& [file, flags] : {std::pair{"bottom.avi", "i:B"}, {"top.mov", "i:T"}}) {
    const std::string shown = shown_frames(decoder_options(), file);
    EXPECT_EQ(count_lines_with(shown, std::string("s:64x50 ") + flags), 2) << shown;
  }

  // FFmpeg's own decoder has the same order, and an IDCT that is within one code.
  const Description frame("yuvj420p", 64, 50);
  expect_near(decode("top.mov", frame).at(0), picture_of(first_on_top, frame), 1);
  expect_near(decode("bottom.avi", frame).at(0), picture_of(second_on_top, frame), 1);
}

TEST_P(MjpegCuda, LeavesOutAFrameThatLacksAField) {
  const std::string field = make_jpeg({.height = 24});
  make_interlaced_avi("in.avi", {field + field, field, field + cut_short(field), field + field});
  const Outcome outcome = run_decoder(std::string("-i in.avi") + kRaw);
  const std::string frame =
      woven(libjpeg_planes(field), libjpeg_planes(field), {"yuv420p", 64, 24});
  EXPECT_TRUE(outcome.out == frame + frame);
  EXPECT_EQ(count_lines_with(outcome.err, "lacks its second field"), 1) << outcome.err;
}

TEST_P(MjpegCuda, ABadFrameDoesNotEndTheStream) {
  const std::vector<std::string> good = numbered_jpegs(7);
  const std::string cut = cut_short(good[0]);
  // The last is still in flight when the stream ends.
  make_stream("in.avi",
              {good[0], cut, good[1], "no JPEG at all", good[2], claiming_size(cut, 60000, 60000),
               good[3], good[4], good[5], cut, good[6], cut});
  const Outcome outcome = run_decoder(std::string("-i in.avi") + kRaw);
  EXPECT_TRUE(outcome.out == planes_of(good));
  EXPECT_THAT(outcome.err, HasSubstr("7 frames decoded; 5 decode errors"));
}

TEST_P(MjpegCuda, LenientKeepsADamagedFrameAndFlagsIt) {
  const std::string good = make_jpeg();
  make_stream("in.avi", {good, cut_short(good), good});
  const Outcome outcome = try_decode(std::string("-lenient 1 -i in.avi") + kRaw);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_TRUE(outcome.out == planes_of({good, cut_short(good), good}));
  EXPECT_EQ(count_lines_with(outcome.err, "corrupt decoded frame"), 1) << outcome.err;
}

TEST_P(MjpegCuda, MaxPixelsIsTheMostThatIsDecoded) {
  make_stream("in.avi", {make_jpeg()});
  EXPECT_THAT(run_decoder(std::string("-max_pixels 3072 -i in.avi") + kRaw).out, SizeIs(4608));
  const Outcome outcome = try_decode(std::string("-max_pixels 3071 -i in.avi") + kRaw);
  EXPECT_GT(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("64x48 pixels, and the limit is 3071"));
}

TEST_P(MjpegCuda, StartsAgainAfterDraining) {
  const std::vector<std::string> jpegs = numbered_jpegs(5);
  make_stream("in.mov", jpegs);
  EXPECT_TRUE(run_decoder(std::string("-stream_loop 1 -i in.mov") + kRaw).out ==
              planes_of(jpegs) + planes_of(jpegs));
}

TEST_P(MjpegCuda, CanBeClosedWithFramesInFlight) {
  const std::vector<std::string> jpegs = numbered_jpegs(60);
  make_stream("in.avi", jpegs);
  EXPECT_TRUE(run_decoder(std::string("-i in.avi -frames:v 1") + kRaw).out ==
              libjpeg_planes(jpegs[0]));
}

INSTANTIATE_TEST_SUITE_P(Each, MjpegCuda, testing::ValuesIn(mjpeg_routes()),
                         testing::PrintToStringParamName());

class MjpegCudaSetup : public HostTest {
 protected:
  void SetUp() override { write_file(folder() / "in.jpg", make_jpeg()); }
};

TEST_F(MjpegCudaSetup, IsNotTheDefaultDecoder) {
  EXPECT_THAT(ffmpeg("-i in.jpg -f null -").err, HasSubstr("mjpeg (native)"));
}

TEST_F(MjpegCudaSetup, SaysOnceThatItFellBackToTheCpu) {
  hide_gpus();
  const Outcome outcome =
      ffmpeg("-c:v mjpeg_cuda -i in.jpg -c:v mjpeg_cuda -i in.jpg -map 0 -map 1 -f null -");
  EXPECT_EQ(count_lines_with(outcome.err, "Decoding on the CPU: "), 1) << outcome;
}

TEST_F(MjpegCudaSetup, RefusesWhatTheCoreRefuses) {
  expect_ffmpeg_refuses("-c:v mjpeg_cuda -lenient maybe -i in.jpg -f null -", "'maybe'");
  hide_gpus();
  const std::string cause = split(gpuscale("--devices").out, '\n').at(0).substr(sizeof("No GPU:"));
  expect_ffmpeg_refuses("-c:v mjpeg_cuda -backend cuda -i in.jpg -f null -", cause);
}

}  // namespace
}  // namespace gpuscale::test
