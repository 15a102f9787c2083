// What a picture says of itself, from each type into each type.
#include "hosts/harness/still_test.hpp"

namespace gpuscale::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr std::array kOutputs = {"out.jpg", "out.png", "out.tif", "out.webp", "out.avif"};

class StillMetadata : public StillTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    StillTest::SetUp();
    if (IsSkipped()) return;
    write_file(folder() / "tags", R"(
set Exif.Image.Copyright "Example Studio"
set Exif.Photo.DateTimeOriginal "2020:02:03 04:05:06"
set Exif.Photo.BodySerialNumber "SN987654"
set Exif.Photo.PixelXDimension 150
set Exif.GPSInfo.GPSLatitudeRef N
set Exif.GPSInfo.GPSLatitude "48/1 51/1 30/1"
set Xmp.dc.title "A test card"
set Xmp.photoshop.City "Springfield"
)");
    const std::string script =
        GetParam() == "avif"   ? "avifenc -s 10 tagged.jpg in.avif"
        : GetParam() == "heic" ? "heif-enc tagged.jpg -o in.heic"
        : GetParam() == "jxl"
            ? "cjxl --quiet tagged.jpg in.jxl"
            : concat("vips copy rgb.png '", input(), "[strip]' && exiv2 -m tags ", input());
    sh("vips copy rgb.png 'tagged.jpg[strip]' && cp tagged.jpg tagged-thumb.jpg && "
       "exiv2 -m tags tagged.jpg && exiv2 -it tagged.jpg && " +
       script);
  }

  static std::string input() { return "in." + GetParam(); }

  std::string tags_in(const std::string& output, const std::string& options) const {
    EXPECT_EQ(scale(concat(input(), " --factor 0.5 -o ", output, options)).err, "");
    return shell("exiv2 -q -pa " + output).out;
  }
};

TEST_P(StillMetadata, ByDefaultTheCreditStaysAndThePlaceGoes) {
  for (const char* output : kOutputs) {
    EXPECT_THAT(tags_in(output, ""),
                AllOf(HasSubstr("Example Studio"), HasSubstr("2020:02:03"),
                      HasSubstr("A test card"), Not(HasSubstr("GPS")), Not(HasSubstr("Thumbnail"))))
        << output;
    EXPECT_THAT(read_file(folder() / output),
                AllOf(Not(HasSubstr("SN987654")), Not(HasSubstr("Springfield"))))
        << output;
  }
}

TEST_P(StillMetadata, AllKeepsWhatIsStillTrue) {
  for (const char* output : kOutputs) {
    EXPECT_THAT(tags_in(output, " --metadata all"),
                AllOf(HasSubstr("GPSLatitude"), HasSubstr("SN987654"), HasSubstr("Springfield"),
                      Not(HasSubstr("Thumbnail")), Not(HasSubstr("PixelXDimension"))))
        << output;
  }
}

TEST_P(StillMetadata, NoneKeepsNothing) {
  for (const char* output : kOutputs) {
    EXPECT_THAT(tags_in(output, " --metadata none"),
                Not(testing::ContainsRegex("Example|2020|GPS|SN98|Xmp")))
        << output;
  }
}

INSTANTIATE_TEST_SUITE_P(From, StillMetadata,
                         testing::Values("jpg", "png", "tif", "webp", "avif", "heic", "jxl"),
                         [](const auto& each) { return each.param; });

using StillTexts = StillTest;

TEST_F(StillTexts, IptcAndACommentBecomeXmp) {
  sh("vips copy rgb.png 'in.jpg[strip]' && exiv2 -M'set Iptc.Application2.Byline Studio' "
     "-M'set Iptc.Application2.DateCreated 2020-02-03' in.jpg && exiv2 -c Remark in.jpg");
  scale("in.jpg -o safe.png");
  EXPECT_THAT(sh("exiv2 -px safe.png"), AllOf(HasSubstr("Studio"), HasSubstr("2020-02-03")));
  scale("in.jpg --metadata all -o all.png");
  EXPECT_THAT(sh("exiv2 -px all.png"), HasSubstr("Remark"));
}

using StillOrientation = StillTest;

TEST_F(StillOrientation, IsAppliedOnceOrCarried) {
  sh("vips copy rgb.png 'in.jpg[strip,Q=100]' && exiv2 -M'set Exif.Image.Orientation 6' "
     "-M'set Xmp.tiff.Orientation 6' in.jpg");
  const Picture upright = seen_by_vips("in.jpg");
  for (const std::string output : kOutputs) {
    for (const char* options : {" --metadata all", " --no-autorotate --metadata none"}) {
      scale(concat("in.jpg --quality 100 -o ", output, options));
      EXPECT_LE(mean_difference(seen_by_us(output), upright), 2) << output << options;
      EXPECT_LE(mean_difference(seen_by_vips(output), upright), 3) << output << options;
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
