// What the plugin makes of arguments, properties and clips that change.
#include "plugins/vapoursynth.hpp"

namespace gpuscale::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

const std::string kClip = "blank(vs.YUV420P8, 64, 48)";
const std::string kHdr =
    "blank(vs.YUV420P10, 64, 48, _Matrix=9, _Primaries=9, _Transfer=16, _ColorRange=1, "
    "ContentLightLevelMax=900, MasteringDisplayMaxLuminance=1000.0, Mine=7)";

TEST_F(VapourSynth, TheSizeComesFromAnyOfItsArguments) {
  for (const auto& [arguments, size] : {std::pair<std::string, std::string>{"", "64x48"},
                                        {"32, 20", "32x20"},
                                        {"32", "32x48"},
                                        {"height=96, width=None", "64x96"},
                                        {"100, -2", "100x76"},
                                        {"factor=0.5", "32x24"},
                                        {"size='-1x12'", "16x12"},
                                        {"32, 32, fit='inside'", "32x24"},
                                        {"rotate=90", "48x64"}}) {
    std::ostringstream clip;
    clip << "Scale(" << kClip << ", " << arguments << ")";
    EXPECT_EQ(properties(clip.str()).at(0), size + " YUV420P8") << arguments;
  }
}

TEST_F(VapourSynth, AResizeKeepsTheTagsAndTheDisplayedShape) {
  EXPECT_THAT(properties("Scale(" + kHdr +
                         ".std.SetFrameProps(_ChromaLocation=2, _FieldBased=1, _SARNum=4, "
                         "_SARDen=3), 32, 48)"),
              UnorderedElementsAre("32x48 YUV420P10", "_Matrix=9", "_Primaries=9", "_Transfer=16",
                                   "_ColorRange=1", "_ChromaLocation=2", "_FieldBased=1",
                                   "_SARNum=8", "_SARDen=3", "ContentLightLevelMax=900",
                                   "MasteringDisplayMaxLuminance=1000", "Mine=7"));
}

TEST_F(VapourSynth, ToneMappingRetagsAndDropsTheHdrMetadata) {
  EXPECT_THAT(properties("Tonemap(" + kHdr + ", tonemap='hable')"),
              UnorderedElementsAre("64x48 YUV420P10", "_Matrix=1", "_Primaries=1", "_Transfer=1",
                                   "_ColorRange=1", "_FieldBased=0", "Mine=7"));
}

TEST_F(VapourSynth, AConversionWritesTrueTags) {
  EXPECT_THAT(properties("Scale(blank(vs.YUV420P8, 64, 48, _ChromaLocation=1), format=vs.RGB24)"),
              UnorderedElementsAre("64x48 RGB24", "_Matrix=0", "_ColorRange=0", "_FieldBased=0"));
  EXPECT_THAT(properties("Scale(blank(vs.RGB24, 64, 48), format=vs.YUV420P8, matrix='bt709')"),
              IsSupersetOf({"_Matrix=1", "_ColorRange=1", "_ChromaLocation=0"}));
  EXPECT_THAT(properties("Scale(blank(vs.RGBS, 64, 48), format=vs.YUV444PS)"),
              Contains("_ColorRange=1"));
  EXPECT_THAT(properties("Scale(" + kClip + ", range='full')"), Contains("_ColorRange=0"));
  EXPECT_THAT(properties("Scale(blank(vs.GRAY8, 8, 8), format=vs.GRAY16)"),
              Contains("_ColorRange=1"));
}

TEST_F(VapourSynth, OptionsSettleTheRangeOfFloatsAndGreyToo) {
  for (const auto& [call, range] :
       {std::pair<std::string, std::string>{"Scale(" + kClip + ", format=vs.GRAYS)", "1"},
        {"Scale(blank(vs.RGB24, 8, 8), format=vs.GRAY8)", "1"},
        {"Scale(" + kClip + ", format=vs.GRAY8, range='full')", "0"},
        {"Scale(" + kClip + ", format=vs.YUV444PS, in_range='full')", "0"},
        {"Scale(blank(vs.YUV444P8, 8, 8, _ColorRange=0), format=vs.YUV444PS, in_range='tv')", "1"},
        {"Scale(blank(vs.YUV444PS, 8, 8), format=vs.YUV444P8, in_range='full')", "0"},
        {"Tonemap(blank(vs.YUV444PS, 8, 8, _Transfer=16, _ColorRange=0), format=vs.YUV420P8)",
         "1"}}) {
    EXPECT_THAT(properties(call), Contains("_ColorRange=" + range)) << call;
  }
}

TEST_F(VapourSynth, AFlipSwapsTheFields) {
  EXPECT_THAT(properties("Scale(blank(vs.GRAY8, 8, 8, _FieldBased=2), flip='vertical')"),
              Contains("_FieldBased=1"));
  EXPECT_THAT(properties("Scale(blank(vs.GRAY8, 8, 8, _Field=1), flip='vertical')"),
              Contains("_Field=0"));
}

TEST_F(VapourSynth, FitGoesByTheDisplayedShape) {
  const std::string wide = "blank(vs.YUV420P8, 64, 48, _SARNum=3, _SARDen=2)";
  EXPECT_THAT(properties("Scale(" + wide + ", 80, 80, fit='inside')"),
              IsSupersetOf({"80x40 YUV420P8", "_SARNum=1", "_SARDen=1"}));
  expect_refused("Scale(" + wide + " + " + kClip + ", 80, 80, fit='inside')", "aspect ratio");
}

TEST_F(VapourSynth, AClipThatChangesComesOutConstantOnlyIfItIsToldTo) {
  const std::string changing =
      "clip = core.std.Splice([" + kClip + ", blank(vs.RGB48, 30, 20)], mismatch=True)\n";
  succeeded(try_clip("Scale(clip, 40, 30, format=vs.YUV444P8)", changing));
  EXPECT_EQ(read_frames("out.raw", {"yuv444p", 40, 30}).size(), 2);

  const Outcome outcome = try_clip(kClip, changing + R"(
doubled = Scale(clip, factor=2)
print(doubled.width, [(f.width, f.format.name) for f in doubled.frames()], file=sys.stderr)
)");
  EXPECT_THAT(outcome.err, HasSubstr("0 [(128, 'YUV420P8'), (60, 'RGB48')]"));
  EXPECT_THAT(try_clip("Scale(clip, 40)", changing).err, HasSubstr("give height too"));
}

TEST_F(VapourSynth, MistakesAreNamed) {
  for (const auto& [arguments, cause] :
       {std::pair<std::string, std::string>{"kernel='best'", "unknown kernel 'best'"},
        {"kernal='area'", "unknown option 'kernal'"},
        {"taps=[1, 2]", "taps takes one number or string"},
        {"matrix=1", "expected bt601, bt709"},
        {"33, 48", "33x48 is not a multiple of 2x2"},
        {"0, 48", "size '0x48'"},
        {"70000, 48", "65535"},
        {"32, 32, factor=2", "give width and height, or size, or factor"},
        {"format=vs.RGBH", "RGBH is not supported"},
        {"format=12345", "unknown format 12345"}}) {
    std::ostringstream clip;
    clip << "Scale(" << kClip << ", " << arguments << ")";
    expect_refused(clip.str(), cause);
  }
}

TEST_F(VapourSynth, FramesThatCannotBeConvertedAreNamed) {
  expect_refused("Scale(blank(vs.GRAYH, 8, 8))", "GrayH is not supported");
  expect_refused("Scale(blank(vs.YUV420P8, 8, 8, _ColorRange=5))", "unknown _ColorRange 5");
  expect_refused("Scale(blank(vs.YUV420P8, 8, 8, _Matrix=8), format=vs.RGB24)", "matrix");
  expect_refused("Tonemap(blank(vs.YUV420P10, 8, 8, _Matrix=2, DolbyVisionRPU=b'x'))", "profile 5");
  expect_refused("Scale(blank(vs.RGB24, 8, 8).std.ClipToProp(blank(vs.GRAY8, 4, 4)))",
                 "_Alpha must be grey.*RemoveFrameProps");
  expect_refused("Scale(blank(vs.GRAY8, 8, 8).std.ClipToProp(blank(vs.GRAY8, 8, 8)))",
                 "Gray8 with _Alpha is not supported");
}

TEST_F(VapourSynth, WithoutAGpuItSaysSoOnceOrFailsIfToldTo) {
  hide_gpus();
  const Outcome outcome =
      succeeded(try_clip("core.gpuscale.Scale(core.gpuscale.Scale(" + kClip + ", 32, 32), 8, 8)"));
  EXPECT_EQ(count_lines_with(outcome.err, "gpuscale: scaling on the CPU: "), 1) << outcome;
  expect_refused("Scale(" + kClip + ", backend='cuda')", "(driver|CUDA)");
}

TEST_F(VapourSynth, OnAGpuWorkersHaveTheirOwnStreamsAndShareAPoolOfBuffers) {
  if (given("GPUSCALE_STAND_IN").empty()) GTEST_SKIP() << "Needs the stand-in driver";
  set_variable("LD_PRELOAD=" + given("GPUSCALE_STAND_IN"));
  set_variable("GPUSCALE_STAND_IN_TRACE=1");
  const Outcome outcome =
      succeeded(try_clip("Scale(blank(vs.YUV420P8, 320, 180, 200), 640, 360, backend='cuda')"));
  const auto calls = [&](const char* name) { return count_lines_with(outcome.err, name); };
  EXPECT_EQ(calls("cuLaunchKernelEx"), 200);
  EXPECT_EQ(calls(" per-thread"), 200);
  // Only planning makes streams, to upload its weights.
  const Outcome one_frame =
      succeeded(try_clip("Scale(blank(vs.YUV420P8, 320, 180), 640, 360, backend='cuda')"));
  EXPECT_EQ(calls("cuStreamCreate"), count_lines_with(one_frame.err, "cuStreamCreate"));
  // That has two pinned frames, and so may each of the seven other workers.
  EXPECT_LE(calls("cuMemAllocHost"), count_lines_with(one_frame.err, "cuMemAllocHost") + 2 * 7);
  EXPECT_EQ(calls("cuMemAlloc"), calls("cuMemFree"));
}

}  // namespace
}  // namespace gpuscale::test
