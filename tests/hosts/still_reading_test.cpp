// Each type of still, as other programs write it, looks as it does through libvips.
#include <cstdlib>

#include "hosts/harness/still_test.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

using testing::HasSubstr;

constexpr double kRounding = 0.3;
constexpr double kChromaFilter = 1.5;  // other programs enlarge chroma more coarsely

struct Recipe {
  const char* name;
  const char* script;  // makes the file "in"
  double mean_codes = kRounding;
};

std::ostream& operator<<(std::ostream& out, const Recipe& recipe) { return out << recipe.name; }

const Recipe kRecipes[] = {
    {"TiffInTiles", "vips tiffsave rgb.png in --tile --tile-width 32 --tile-height 48"},
    {"TiffPyramid", "vips tiffsave rgb.png in --tile --tile-width 32 --tile-height 32 --pyramid"},
    {"BigTiff", "vips tiffsave rgb.png in --bigtiff --compression lzw"},
    {"TiffInJpeg", "vips tiffsave rgb.png in --compression jpeg --tile"},
    {"TiffInRgbJpeg", "vips tiffsave rgb.png in --compression jpeg --Q 95"},
    {"TiffInZstd", "vips tiffsave rgba.png in --compression zstd"},
    {"TiffInPlanes", "convert rgba.png -interlace plane tif:in"},
    {"TiffOf16BitsBigEndian", "convert rgb.png -depth 16 -define tiff:endian=msb tif:in", 0.6},
    {"TiffWithAPalette", "convert rgb.png -colors 16 -type palette tif:in"},
    {"TiffFax", "convert rgb.png -monochrome -compress group4 tif:in"},
    {"TiffGreyWithAlpha", "convert rgba.png -colorspace gray tif:in"},
    {"TiffWithAssociatedAlpha", "convert rgba.png -define tiff:alpha=associated tif:in", 0.6},
    {"TiffTurned", "convert rgb.png -orient right-top tif:in"},
    {"TiffInCmyk", "vips icc_export rgb.png x.tif --output-profile cmyk && mv x.tif in", 1},
    {"JpegInCmyk", "vips icc_export rgb.png x.jpg --output-profile cmyk && mv x.jpg in", 1},
    {"PngInterlaced", "convert rgba.png -interlace png png:in"},
    {"PngOfTwoBits", "vips colourspace rgb.png x.v b-w && vips pngsave x.v in --bitdepth 2"},
    {"PngWithAPaletteAndAlpha", "vips pngsave rgba.png in --palette"},
    {"PngWithAColourKey", "convert rgb.png -fuzz 30% -transparent gray -strip png24:in"},
    {"WebpLossy", "cwebp -quiet rgba.png -o in", kChromaFilter},
    {"WebpLossless", "cwebp -quiet -lossless rgba.png -o in"},
    {"Heic", "heif-enc rgb.png -o x.heic && mv x.heic in", kChromaFilter},
    {"HeicWithAlpha", "heif-enc rgba.png -o x.heic && mv x.heic in", kChromaFilter},
    {"AvifWithAlpha", "avifenc -s 10 rgba.png x.avif && mv x.avif in", 0.6},
    {"AvifInAGrid",
     "convert rgba.png -resize 256x128! -strip x.png && avifenc -s 10 --grid 2x2 x.png x.avif && "
     "mv x.avif in",
     0.6},
    {"AvifTurnedAndMirrored", "avifenc -s 10 --irot 1 --imir 1 rgb.png x.avif && mv x.avif in",
     0.6},
    {"JpegXl", "cjxl --quiet rgb.png x.jxl && mv x.jxl in", 0.6},
    {"JpegXlLossless", "cjxl --quiet -d 0 rgba.png x.jxl && mv x.jxl in"}};

class StillKind : public StillTest, public testing::WithParamInterface<Recipe> {};

TEST_P(StillKind, LooksAsThroughLibvips) {
  sh(GetParam().script);
  expect_like_vips("in", GetParam().mean_codes);
  EXPECT_EQ(sh("gpuscale - --backend cpu --background '#c0c0c0' --format rgb24 --dither none "
               "-o piped.ppm < <(cat in) && cmp piped.ppm ours.ppm"),
            "");
}

INSTANTIATE_TEST_SUITE_P(Each, StillKind, testing::ValuesIn(kRecipes),
                         testing::PrintToStringParamName());

using StillReading = StillTest;

// By CIE's formula for D50, and Bradford's adaptation.
TEST_F(StillReading, LabIsItsStandardsColour) {
  sh("vips black x.v 8 8 --bands 3 && vips linear x.v y.v 1 '64 -37 33' && "
     "vips copy y.v lab.v --interpretation lab && vips Lab2LabS lab.v 16.tif && "
     "vips Lab2LabQ lab.v 8.tif && vips copy lab.v float.tif && "
     "vips bandjoin_const lab.v alpha.v 255 && vips colourspace alpha.v alpha.tif labs");
  for (const char* file : {"8.tif", "16.tif", "float.tif", "alpha.tif"})
    EXPECT_LE(mean_difference(seen_by_us(file), flat({"rgb24", 8, 8}, {96, 172, 93})), 0.7) << file;
}

TEST_F(StillReading, ATiffsFourthSampleIsAlphaUnlessItIsListedAsSomethingElse) {
  sh("vips copy rgba.png unlisted.tif && tiffset -u ExtraSamples unlisted.tif && "
     "convert rgba.png -define tiff:alpha=unspecified other.tif");
  EXPECT_LE(mean_difference(seen_by_us("unlisted.tif"), seen_by_us("rgba.png")), 0);
  EXPECT_LE(mean_difference(seen_by_us("other.tif"), codes_of("rgb.png")), 0);
}

TEST_F(StillReading, AnIconGivesItsLargestPictureWithItsMask) {
  for (const char* kind : {"", "-colors 200", "-colors 12", "-monochrome"}) {
    SCOPED_TRACE(kind);
    sh(concat("convert rgb.png -resize 45x45! ", kind,
              " -alpha set -region 9x20+0+0 -alpha transparent +region png32:large.png && "
              "convert '(' large.png -sample 16x16 ')' large.png '(' large.png -sample 32x32 ')' ",
              *kind != '\0' ? "-type palettealpha " : "",
              "in.ico && convert 'in.ico[1]' -strip png32:x.png"));
    EXPECT_LE(mean_difference(seen_by_us("in.ico"), seen_by_vips("x.png")), 0);
    EXPECT_EQ(codes_of("ours.ppm").channels[0].at(0, 0), 0xc0);
  }
  sh("convert rgba.png -define icon:auto-resize=16,256,48 -resize 256x256! in.ico");
  EXPECT_EQ(seen_by_us("in.ico").description.width, 256);
}

TEST_F(StillReading, UnequalDensitiesKeepTheFinerOne) {
  for (const std::string type : {"png", "tif", "jpg"}) {
    sh(concat("convert rgb.png -units PixelsPerInch -density 200x100 tall.", type,
              " && convert rgb.png -units PixelsPerInch -density 100x200 wide.", type));
    scale("tall." + type + " -o out.png");
    EXPECT_EQ(size_of("out.png"), "150x200") << type;
    scale("wide." + type + " -o out.png");
    EXPECT_EQ(size_of("out.png"), "300x100") << type;
  }
}

TEST_F(StillReading, AWebpIsTurnedByEitherSpellingOfItsExif) {
  using namespace std::string_literals;
  const std::string exif = "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  for (const std::string& chunk : {exif, "Exif\0\0"s + exif}) {
    write_file(folder() / "exif", chunk);
    sh("cwebp -quiet rgb.png -o plain.webp && webpmux -set exif exif plain.webp -o in.webp");
    EXPECT_EQ(seen_by_us("in.webp").description.width, 100);
  }
}

TEST_F(StillReading, AnHdrStillIsToneMappedOrStaysHdr) {
  sh("avifenc -s 10 -d 10 --cicp 9/16/9 rgb.png in.avif");
  EXPECT_THAT(scale("in.avif -o out.jpg").err, HasSubstr("tone-mapping"));
  EXPECT_EQ(scale("in.avif --factor 0.5 -o out.avif").err, "");
  EXPECT_THAT(sh("avifdec --info out.avif"),
              testing::AllOf(HasSubstr("Transfer Char. : 16"), HasSubstr("Bit Depth      : 10")));
}

TEST_F(StillReading, WhatCannotBeReadIsNamed) {
  sh("vips copy rgb.png inks.tif && cp inks.tif coded.tif && cp inks.tif raw.tif && "
     "tiffset -s Compression 34712 coded.tif; tiffset -s PhotometricInterpretation 32803 raw.tif");
  expect_failure("coded.tif -o out.png", kFailed, "TIFF's compression 34712 is not supported");
  expect_failure("raw.tif -o out.png", kFailed, "a camera's raw file is not supported");
}

class CorpusStills : public StillTest {
 protected:
  void SetUp() override {
    if (std::getenv("GPUSCALE_CORPUS") == nullptr) GTEST_SKIP() << "GPUSCALE_CORPUS is not set";
    StillTest::SetUp();
  }

  std::string still(const std::string& name) const {
    return fetch(std::filesystem::path(std::getenv("GPUSCALE_CORPUS")) / "stills" / name);
  }
};

TEST_F(CorpusStills, LookAsThroughLibvips) {
  for (const char* name :
       {"pil_tiff_tiled_raw.tif", "pil_tiff_16bit_RGB.tiff", "pil_hopper_jpg.tif",
        "pil_tiff_strip_ycbcr_jpeg_2x2_sampling.tif", "sharp_fogra-0-100-100-0.tif",
        "pil_tiff_strip_cmyk_16l_jpeg.tif", "ph_arrow.heic", "avif_sofa_grid1x5_420.avif",
        "ph_RGBA_8__128x128.heif", "avif_abc_color_irot_alpha_irot.avif",
        "avif_paris_exif_xmp_icc.jpg", "pil_hopper_orientation_6.webp", "sharp_prophoto.png",
        "pil_pil_sample_cmyk.jpg", "sharp_image-in-alpha.png"})
    expect_like_vips(still(name), kChromaFilter);
}

TEST_F(CorpusStills, KeepTheirShapeAndTheirFrames) {
  scale(still("pil_hopper_bigtiff.tif") + " -o out.png");
  EXPECT_LE(mean_difference(codes_of("out.png"), seen_by_vips("pil_hopper_bigtiff.tif")), 0);
  scale(still("suite_cdfn2c08.png") + " --size 64 --fit inside -o out.png");
  EXPECT_EQ(size_of("out.png"), "64x64");
  scale(still("sharp_animated-loop-3.webp") + " -o out.webp");
  EXPECT_THAT(sh("webpmux -info out.webp"),
              testing::AllOf(HasSubstr("Loop Count : 3"), HasSubstr("Number of frames: 10")));
}

}  // namespace
}  // namespace gpuscale::test
