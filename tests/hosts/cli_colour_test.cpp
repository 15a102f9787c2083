// How the CLI suits the format and the colour to the output's type.
#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"
#include "hosts/harness/dolby_vision.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class CliColour : public CliTest {
 protected:
  void make_card(const std::string& filters, const std::string& file) const {
    make_picture("testsrc=s=64x48," + filters, file);
  }

  void make_translucent_picture(const std::string& file) const {
    make_card("format=gbrap,geq=r=4*X:g=5*Y:b=99:a=64+2*X,format=rgba", file);
  }
};

TEST_F(CliColour, OnePlanScalesAndConverts) {
  ffmpeg(h264_clip("96x64", 1, "setparams=colorspace=bt709") + "in.mp4");
  const Outcome outcome = scale("in.mp4 --factor 0.75 --explain -o out.png");
  EXPECT_EQ(count_lines_with(outcome.out, "scaler: "), 1);
  expect_converted(decode("out.png", {"rgb24", 72, 48}),
                   decode("in.mp4", Description("yuv420p", 96, 64).with("matrix=bt709")));
}

TEST_F(CliColour, OptionsChooseTheFormatAndTheTags) {
  ffmpeg(h264_clip("96x64") + "in.mp4");
  scale("in.mp4 --format yuv422p10 --primaries bt2020 --transfer hlg -o out.mp4");
  EXPECT_THAT(probe("out.mp4", "stream=pix_fmt,color_space,color_transfer,color_primaries"),
              ElementsAre("pix_fmt=yuv422p10le", "color_space=bt2020nc",
                          "color_transfer=arib-std-b67", "color_primaries=bt2020"));
}

TEST_F(CliColour, SixteenBitPngKeepsItsDepthThoughItIsBigEndian) {
  make_card("format=rgb48be", "in.png");
  scale("in.png --factor 1.5 -o out.png");
  EXPECT_THAT(probe("out.png", "stream=pix_fmt"), ElementsAre("pix_fmt=rgb48be"));
  expect_scaled(decode("out.png", {"rgb48le", 96, 72}), decode("in.png", {"rgb48le", 64, 48}));
}

// The encoders lose too much to show a siting, so this feeds them what they should have got.
TEST_F(CliColour, JpegAndWebpGetTheirFixedMatrixRangeAndSiting) {
  ffmpeg(h264_clip("96x64", 1, "setparams=colorspace=bt709") + "in.mp4");
  const std::string convert =
      "-i in.mp4 -vf cuda_colorspace=matrix=bt601:chroma_loc=center:backend=cpu:range=";
  scale("in.mp4 -o out.webp");
  ffmpeg(convert + "limited -threads 1 -c:v libwebp -quality 85 direct.webp");
  EXPECT_EQ(frame_sums("out.webp"), frame_sums("direct.webp"));

  // At this quality only the transform rounds.
  scale("in.mp4 --quality 100 -o out.jpg");
  ffmpeg(convert + "full direct.y4m");
  expect_near(decode("out.jpg", {"yuvj420p", 96, 64}).at(0),
              decode("direct.y4m", {"yuvj420p", 96, 64}).at(0), 2);
}

TEST_F(CliColour, AlphaIsKeptWhereTheOutputCanHoldIt) {
  make_translucent_picture("in.png");
  for (const std::string file : {"out.png", "out.tiff", "out.webp", "out.webm"}) {
    EXPECT_EQ(scale("in.png --factor 0.5 -o " + file).err, "");
  }
  const std::vector<Picture> sources = decode("in.png", {"rgba", 64, 48});
  expect_converted(decode("out.png", {"rgba", 32, 24}), sources);
  expect_converted(decode("out.tiff", {"rgba", 32, 24}), sources);
  EXPECT_THAT(probe("out.webp", "stream=pix_fmt"), ElementsAre("pix_fmt=yuva420p"));
  EXPECT_THAT(probe("out.webm", "stream_tags=alpha_mode"), ElementsAre("TAG:alpha_mode=1"));
}

TEST_F(CliColour, APaletteKeepsItsTransparency) {
  make_card(
      "format=gbrap,geq=r=200:g=50:b=99:a=255*(1-floor(X/32)),trim=end_frame=1,"
      "split[a][b];[b]palettegen[p];[a][p]paletteuse",
      "in.png");
  ASSERT_THAT(probe("in.png", "stream=pix_fmt"), ElementsAre("pix_fmt=pal8"));
  scale("in.png --factor 2 -o out.png");
  expect_converted(decode("out.png", {"rgba", 128, 96}), decode("in.png", {"rgba", 64, 48}));
}

TEST_F(CliColour, LosingAlphaGetsAWarningUnlessItWasAskedFor) {
  make_translucent_picture("in.png");
  EXPECT_THAT(scale("in.png -o out.jpg").err, HasSubstr("the picture is laid on white"));
  EXPECT_EQ(scale("in.png --background red -o out.jpg").err, "");
  EXPECT_EQ(scale("in.png --format rgb24 -o out.png").err, "");
}

TEST_F(CliColour, WhatIsTransparentShowsTheBackground) {
  const auto colour_of = [&](const std::string& options) {
    scale("in.png --size 1x1 --format rgb24 --dither none -o out.png " + options);
    return ffmpeg("-i out.png -f rawvideo -").out;
  };
  for (const std::string format : {"rgba", "rgba64be"}) {
    // A fifth of (200, 100, 0).
    make_card("format=gbrap,geq=r=200:g=100:b=0:a=51,format=" + format, "in.png");
    EXPECT_EQ(colour_of(""), "\xf4\xe0\xcc") << format;
    EXPECT_EQ(colour_of("--background #0000ff"), "\x28\x14\xcc") << format;
  }
}

TEST_F(CliColour, YuvWithAlphaIsReadAsYuvWithoutIt) {
  for (const std::string size : {"64x48", "1280x720"}) {
    for (const std::string format : {"yuva420p", "yuva422p10"}) {
      // Opaque on the left, and clear on the right.
      make_picture(
          std::string("color=s=")
                  .append(size)
                  .append(
                      ",format=yuva444p,geq=lum=90:cb=100:cr=180:a=255*(1-floor(2*X/W)),format=")
                  .append(format) +
              " -c:v ffv1",
          "in.nut");
      ffmpeg("-i in.nut -pix_fmt yuv444p10 -c:v ffv1 opaque.nut");
      for (const std::string options : {"", "--in-matrix bt2020", "--in-range full"}) {
        SCOPED_TRACE(testing::Message() << size << ' ' << format << ' ' << options);
        const std::string job =
            " --size 2x1 --kernel nearest --background #c83264 --dither none -o out.ppm " + options;
        scale("opaque.nut --format rgb24" + job);
        const std::string left = ffmpeg("-i out.ppm -f rawvideo -").out.substr(0, 3);
        write_file(folder() / "expected.ppm", "P6 2 1 255\n" + left + "\xc8\x32\x64");
        scale("in.nut --format rgb24" + job);
        expect_near(decode("out.ppm", {"rgb24", 2, 1}).at(0),
                    decode("expected.ppm", {"rgb24", 2, 1}).at(0), 1);
      }
    }
  }
}

TEST_F(CliColour, AWebmKeepsItsAlpha) {
  make_translucent_picture("in.png");
  for (const std::string encoder : {"libvpx", "libvpx-vp9"}) {
    ffmpeg("-i in.png -pix_fmt yuva420p -auto-alt-ref 0 -c:v " + encoder + " in.webm");
    ffmpeg("-c:v " + encoder + " -i in.webm -c:v ffv1 decoded.mkv");
    scale("in.webm -o out.png");
    scale("decoded.mkv -o expected.png");
    EXPECT_THAT(probe("out.png", "stream=pix_fmt"), ElementsAre("pix_fmt=rgba"));
    EXPECT_EQ(frame_sums("out.png"), frame_sums("expected.png"));
  }
}

TEST_F(CliColour, HdrIsToneMappedForATypeThatCannotTagIt) {
  ffmpeg(hdr_clip(600, 1) + "in.mp4");
  const std::vector<Picture> sources = decode("in.mp4", hdr_clip_description().with("peak=600"));
  const std::string job = "in.mp4 --factor 0.25 --dither none ";

  EXPECT_THAT(scale(job + "--format rgb24 -o out.png").err, HasSubstr("warning: tone-mapping"));
  expect_converted(
      decode("out.png", Description("rgb24", 40, 36).with("primaries=bt709 transfer=bt1886")),
      sources);

  EXPECT_THAT(scale(job + "-o out.y4m").err, HasSubstr("warning: tone-mapping"));
  expect_converted(decode("out.y4m", sdr_description("yuv420p10le", 40, 36)), sources);

  EXPECT_EQ(scale(job + "--transfer pq -o out.y4m").err, "");
  expect_scaled(decode("out.y4m", hdr_clip_description().resized(40, 36)), sources);
}

// The core writes 16-bit floats but cannot read them, so they are unpacked first.
TEST_F(CliColour, AnExrOfHalfFloatsIsRead) {
  ffmpeg("-f lavfi -i testsrc=s=64x48,format=gbrpf32 -frames:v 1 -format half in.exr");
  EXPECT_THAT(probe("in.exr", "stream=pix_fmt"), ElementsAre("pix_fmt=gbrpf16le"));
  scale("in.exr --factor 0.5 -o out.png");
  EXPECT_THAT(probe("out.png", "stream=width"), ElementsAre("width=32"));
  ffmpeg("-i in.exr -vf cuda_lanczos=0.5:backend=cpu -f null -");
}

TEST_F(CliColour, AnSdrPictureInLinearLightGetsNoWarning) {
  make_card("format=rgb24", "in.png");
  scale("in.png -o linear.exr");
  EXPECT_EQ(scale("linear.exr --format rgb24 --dither none -o out.png").err, "");
  EXPECT_EQ(frame_sums("out.png"), frame_sums("in.png"));
}

TEST_F(CliColour, AFrameHasItsVideosCodesInEveryTypeOfPictureAndIsTaggedAsSrgb) {
  const std::string flat = "-f lavfi -i color=#402818:s=64x64:d=0.04,format=yuv420p10le,setparams=";
  ffmpeg(flat + "color_trc=bt709:color_primaries=smpte170m:colorspace=smpte170m -c:v ffv1 sdr.mkv");
  ffmpeg(flat + "color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc -c:v ffv1 hdr.mkv");
  const Description rgb("rgb24", 64, 64);
  for (const std::string film : {"sdr.mkv", "hdr.mkv"}) {
    scale(film + " --tonemap auto --codec ffv1 -o video.mkv");
    scale("video.mkv --format rgb24 --dither none -o video.ppm");
    scale(film + " -o out.png");
    EXPECT_THAT(probe("out.png", "frame=color_transfer"),
                ElementsAre("color_transfer=iec61966-2-1"));
    for (const std::string picture : {"out.png", "out.jpg", "out.webp"}) {
      scale(concat(film, " --dither none --quality 100 -o ", picture));
      scale(picture + " --format rgb24 --dither none -o picture.ppm");
      expect_near(decode("picture.ppm", rgb).at(0), decode("video.ppm", rgb).at(0), 2);
    }
  }
}

TEST_F(CliColour, ExrHoldsHdrAsLinearLight) {
  ffmpeg(hdr_clip(1000, 1) + "in.mp4");
  EXPECT_EQ(scale("in.mp4 --factor 0.25 -o out.exr").err, "");
  expect_converted(decode("out.exr", Description("gbrpf32le", 40, 36).with("transfer=linear")),
                   decode("in.mp4", hdr_clip_description()));
}

TEST_F(CliColour, DolbyVisionProfile8WithNoRpuIsItsBaseLayer) {
  ffmpeg(hdr_clip(1000, 1) + "plain.mp4");
  write_file(folder() / "in.mp4", with_dolby_vision_record(read_file(folder() / "plain.mp4"), 8));
  ASSERT_THAT(probe("in.mp4", "stream_side_data=dv_profile"), ElementsAre("dv_profile=8"));
  scale("in.mp4 --factor 0.25 --tonemap auto -o out.y4m");
  expect_converted(decode("out.y4m", sdr_description("yuv420p10le", 40, 36)),
                   decode("plain.mp4", hdr_clip_description()));
}

TEST_F(CliColour, LinearWorksWithOrWithoutAValue) {
  make_card("format=rgb24", "in.png");
  const std::vector<Picture> sources = decode("in.png", {"rgb24", 64, 48});
  for (const auto& [words, settings] : {std::pair{"--linear in.png", "linear=1"},
                                        {"in.png --linear", "linear=1"},
                                        {"--linear 1 in.png", "linear=1"},
                                        {"--linear 0 in.png", ""}}) {
    SCOPED_TRACE(words);
    scale(std::string(words) + " --factor 0.5 -o out.png");
    expect_converted(decode("out.png", {"rgb24", 32, 24}), sources, settings);
  }
}

}  // namespace
}  // namespace gpuscale::test
