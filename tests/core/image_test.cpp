// Formats and their planes.
#include <gpuscale/gpuscale.hpp>
#include <set>

#include "core/harness/refusal.hpp"
#include "support/picture.hpp"

namespace gpuscale::test {
namespace {

std::string to_text(const std::vector<gpuscale_plane_size>& planes) {
  std::ostringstream text;
  for (const auto& plane : planes) text << '[' << plane.row_bytes << 'x' << plane.rows << ']';
  return text.str();
}

gpuscale_status planes_status(const gpuscale_image& image) {
  gpuscale_plane_size planes[GPUSCALE_MAX_PLANES];
  return gpuscale_image_planes(&image, planes);
}

TEST(Image, TheLibraryListsTheFormatsThatTheTestsKnow) {
  const auto expect_list = [](const char* (*name_at)(size_t), const std::vector<Format>& formats,
                              std::multiset<std::string> known) {
    std::multiset<std::string> listed;
    while (const char* name = name_at(listed.size())) listed.insert(name);
    for (const Format& format : formats) known.insert(format.name);
    EXPECT_EQ(listed, known);
    EXPECT_EQ(name_at(SIZE_MAX), nullptr);
  };
  expect_list(gpuscale_format_name, all_formats(), {});
  expect_list(gpuscale_output_format_name, output_formats(),
              {"grayf16", "rgbf16", "rgbaf16", "gbrpf16", "gbrapf16", "graybf16", "rgbbf16",
               "rgbabf16", "gbrpbf16", "gbrapbf16"});
}

TEST(Image, AbsentTagsAreGivenWhatIsAssumedAndOthersStay) {
  gpuscale_image image = make_image("nv12", 1920, 1080);
  image.transfer = GPUSCALE_TRANSFER_SRGB;
  const gpuscale_image tagged = with_assumed_tags(image);
  EXPECT_EQ(tagged.matrix, GPUSCALE_MATRIX_BT709);
  EXPECT_EQ(tagged.range, GPUSCALE_RANGE_LIMITED);
  EXPECT_EQ(tagged.primaries, GPUSCALE_PRIMARIES_BT709);
  EXPECT_EQ(tagged.transfer, GPUSCALE_TRANSFER_SRGB);
  EXPECT_EQ(tagged.chroma_loc, GPUSCALE_CHROMA_LOC_LEFT);
  EXPECT_EQ(with_assumed_tags(make_image("nv12", 720, 480)).matrix, GPUSCALE_MATRIX_BT601);
  EXPECT_TRUE(is_invalid(gpuscale_image_assume_tags(nullptr), "NULL"));
}

TEST(Image, EveryFormatIsDescribed) {
  for (const Format& format : all_formats()) {
    SCOPED_TRACE(format.name);
    const gpuscale_format_info info = describe_format(format.name.c_str());
    EXPECT_EQ(info.family, format.family == Family::kGray  ? GPUSCALE_FAMILY_GRAY
                           : format.family == Family::kYuv ? GPUSCALE_FAMILY_YUV
                                                           : GPUSCALE_FAMILY_RGB);
    EXPECT_EQ(info.depth, format.depth);
    EXPECT_EQ(info.sample, format.is_float() ? GPUSCALE_SAMPLE_FLOAT : GPUSCALE_SAMPLE_INTEGER);
    const Channel& chroma = format.channels[format.colour_channels() - 1];
    EXPECT_EQ(info.chroma_step_x, chroma.subsampling_x);
    EXPECT_EQ(info.chroma_step_y, chroma.subsampling_y);
  }
  for (const auto& [name, planes] : {std::pair{"gray10le", "Y"},
                                     {"yuva420p", "YUVA"},
                                     {"gbrpf32", "GBR"},
                                     {"nv12", ""},
                                     {"rgb24", ""},
                                     {"yuyv422", ""},
                                     {"yuv444p10msb", ""}}) {
    EXPECT_STREQ(describe_format(name).planes, planes) << name;
  }
  auto info = sized<gpuscale_format_info>();
  EXPECT_TRUE(is_invalid(gpuscale_format_describe("pal8", &info), "pal8"));
  EXPECT_TRUE(is_invalid(gpuscale_format_describe(nullptr, &info), "NULL"));
  EXPECT_TRUE(is_invalid(gpuscale_format_describe("nv12", nullptr), "NULL"));
}

TEST(Image, EveryFormatHasTheRightPlanes) {
  for (const Format& format : all_formats()) {
    for (const int side : {1, 2, 33, GPUSCALE_MAX_SIDE}) {
      const Description description(format.name, side, side / 2 + 1);
      EXPECT_EQ(to_text(plane_sizes(description.image())), to_text(description.planes()))
          << description;
    }
  }
}

TEST(Image, AnOddSizeRoundsChromaUp) {
  EXPECT_EQ(to_text(plane_sizes(make_image("yuv420p", 5, 3))), "[5x3][3x2][3x2]");
  EXPECT_EQ(to_text(plane_sizes(make_image("p010", 5, 3))), "[10x3][12x2]");
  EXPECT_EQ(to_text(plane_sizes(make_image("yuv410p", 5, 3))), "[5x3][2x1][2x1]");
  EXPECT_EQ(to_text(plane_sizes(make_image("yuyv422", 5, 3))), "[12x3]");
}

TEST(Image, ALittleEndianSuffixIsTaken) {
  for (const Format& format : all_formats()) {
    if (format.word_bytes() == 1) continue;
    const std::string name = format.name + "le";
    EXPECT_EQ(to_text(plane_sizes(make_image(name.c_str(), 7, 5))),
              to_text(Description(format.name, 7, 5).planes()));
  }
}

TEST(Image, AnUnknownFormatIsNamed) {
  for (const char* name : {"nv13", "p010be", "pal8", "le"}) {
    EXPECT_TRUE(is_invalid(planes_status(make_image(name, 8, 8)), name));
  }
}

TEST(Image, ASizeOutOfRangeIsNamed) {
  for (const int side : {0, -4, GPUSCALE_MAX_SIDE + 1, INT32_MAX, INT32_MIN}) {
    EXPECT_TRUE(is_invalid(planes_status(make_image("nv12", side, 8)), std::to_string(side)));
    EXPECT_TRUE(is_invalid(planes_status(make_image("nv12", 8, side)), std::to_string(side)));
  }
}

TEST(Image, AnUnknownSitingIsRefused) {
  for (const int siting : {-1, 7}) {
    gpuscale_image image = make_image("nv12", 8, 8);
    image.chroma_loc = siting;
    EXPECT_TRUE(is_invalid(planes_status(image), "chroma"));
  }
}

}  // namespace
}  // namespace gpuscale::test
