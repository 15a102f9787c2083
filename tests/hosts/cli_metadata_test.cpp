// What is private stays out of an output, unless all metadata is asked for.
#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/jpeg.hpp"

namespace gpuscale::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::Not;

class CliMetadata : public CliTest {
 protected:
  std::string bytes_from(const std::string& arguments, const std::string& output) const {
    scale(arguments + " -o " + output);
    return read_file(folder() / output);
  }

  // Its EXIF has an artist, and a directory of GPS data.
  static std::string tagged_jpeg() {
    const std::string tiff =
        "II*\0\x08\0\0\0\2\0"
        "\x3b\x01\2\0\4\0\0\0Ann\0"
        "\x25\x88\4\0\1\0\0\0\x26\0\0\0\0\0\0\0\1\0"
        "\x12\0\2\0\7\0\0\0\x38\0\0\0\0\0\0\0SECRET\0\0"s;
    return make_jpeg().insert(
        2, "\xff\xe1\0"s + static_cast<char>(tiff.size() + 8) + "Exif\0\0"s + tiff);
  }
};

TEST_F(CliMetadata, SafeKeepsTitlesDatesAndAuthorsButNoPositionOrSerialNumber) {
  std::string tags =
      "-metadata title=Holiday -metadata artist=Ann -metadata copyright=CC0 -metadata date=2021 "
      "-metadata:s:a language=fin -metadata comment=at+12.3456+065.4321/";
  for (const std::string name :
       {"location", "location-eng", "LOCATION", "com.apple.quicktime.location.ISO6709",
        "com.apple.quicktime.location.name", "RECORDING_LOCATION", "GPSCoordinates", "xyz", "lat",
        "CameraSerialNumber", "com.dji.sn", "com.apple.quicktime.camera.identifier"}) {
    tags.append(" -metadata " + name + "=+12.3456+065.4321/")
        .append(" -metadata:s:v " + name + "=SECRET");
  }
  for (const std::string input : {"in.mkv", "in.mp4"}) {
    ffmpeg("-f lavfi -i color=s=32x32:d=0.2 -f lavfi -i sine=d=0.2 -movflags use_metadata_tags " +
           concat(tags, ' ', input));
    for (const std::string output : {"out.mp4", "out.mov", "out.mkv"}) {
      SCOPED_TRACE(concat(input, " to ", output));
      const std::string safe = bytes_from(input, output);
      for (const char* leak : {"12.3456", "SECRET", "loci"})
        EXPECT_THAT(safe, Not(HasSubstr(leak)));
      for (const char* kept : {"Holiday", "Ann", "CC0", "2021"}) EXPECT_THAT(safe, HasSubstr(kept));
      EXPECT_THAT(bytes_from(input + " --metadata all", output), HasSubstr("12.3456"));

      EXPECT_THAT(bytes_from(input + " --metadata none", output), Not(HasSubstr("Holiday")));
      EXPECT_THAT(probe(output, "stream_tags=language", "a"),
                  testing::ElementsAre("TAG:language=fin"));
    }
  }
  expect_failure("in.mkv --metadata some -o x.mp4", kWrongUsage, "expected safe, all or none");
}

TEST_F(CliMetadata, ACommentGoesOnlyIfItHasAPositionOrASerialNumber) {
  const auto is_kept = [&](const std::string& comment) {
    write_file(folder() / "tags", ";FFMETADATA1\ncomment=" + comment + '\n');
    ffmpeg("-i tags -f lavfi -i color=s=32x32:d=0.04 in.mkv");
    return bytes_from("in.mkv", "out.mkv").find(comment) != std::string::npos;
  };
  for (const char* comment :
       {"geo:48.8584,2.2945", "48°51'30.2\"N 2°17'40.2\"E", "GPS 48.8584 N 2.2945 E",
        "N48.858400 E2.294500", "gps_lat:48.85", "+48.85+002.29/", "Serial No. C3441325",
        "S/N C3441325012", "CameraSerialNumber: C344", "N48°51.500 E002°17.670", "geo:48.858,2.294",
        "https://maps.example/?q=48.858,2.294", "48,8584 N 2,2945 E", "48º51'30\"N",
        "48 51 30 N 2 17 40 E", "Seriennummer: 1234567", "Numéro de série : 1234567"})
    EXPECT_FALSE(is_kept(comment)) << comment;
  for (const char* comment :
       {"Serial: The Podcast", "Version 1.2345", "At 30° in the shade", "Flat: 12"})
    EXPECT_TRUE(is_kept(comment)) << comment;
}

TEST_F(CliMetadata, ALogOfPositionsIsLeftOutAsSubtitlesAndAsAFile) {
  write_file(folder() / "log.srt", "1\n00:00:00,000 --> 00:00:00,100\nGPS(8.1234, 47.5678)\n\n");
  write_file(folder() / "walk.gpx", "<trkpt lat=\"47.5678\"/>");
  ffmpeg(
      "-f lavfi -i color=s=32x32:d=0.2 -i log.srt -attach walk.gpx -metadata:s:t mimetype=text/xml "
      "in.mkv");
  EXPECT_THAT(bytes_from("in.mkv", "out.mkv"), Not(HasSubstr("47.5678")));
  EXPECT_THAT(bytes_from("in.mkv --metadata all", "out.mkv"),
              testing::AllOf(HasSubstr("GPS("), HasSubstr("trkpt")));
}

TEST_F(CliMetadata, OnlyTheSubtitlesWithAnExactPositionGo) {
  const std::vector<std::string> kept = {
      "GPS: no fix", "Private Ryan, serial number 4471.", "We are at 41°46' north.",
      R"({\pos(-10.2500,-20.5000)}Sign)", R"({\p1}m -12.2500 -8.7500 l 40 0 40 20{\p0}Box)"};
  std::vector<std::string> all = kept;
  all.insert(all.end(), {"GPS: 48.858370, 2.294481", "$GPRMC,120000.00,A,4851.5022,N,00217.6689,E",
                         R"({\b1}N48°51'30" E2°17'40")"});
  std::string script =
      "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
      "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n";
  for (size_t second = 0; second < all.size(); ++second)
    script += concat("Dialogue: 0,0:00:0", std::to_string(second), ".00,0:00:0",
                     std::to_string(second), ".50,Default,,0,0,0,,", all[second], '\n');
  write_file(folder() / "text.ass", script);
  ffmpeg("-f lavfi -i color=s=32x32:r=1:d=9 -i text.ass -c:s copy in.mkv");
  EXPECT_THAT(split(scale("in.mkv -o out.mkv").err, '\n'),
              testing::ElementsAre(HasSubstr("that tell a position")));
  const std::string bytes = read_file(folder() / "out.mkv");
  for (size_t index = 0; index < all.size(); ++index)
    EXPECT_EQ(bytes.find(all[index]) != std::string::npos, index < kept.size()) << all[index];
}

TEST_F(CliMetadata, ExifLosesItsPosition) {
  write_file(folder() / "in.jpg", tagged_jpeg());
  EXPECT_THAT(bytes_from("in.jpg --metadata all", "out.png"), HasSubstr("SECRET"));
  EXPECT_THAT(bytes_from("in.jpg", "out.png"), HasSubstr("Ann"));
  EXPECT_THAT(bytes_from("in.jpg --metadata none", "out.png"), Not(HasSubstr("eXIf")));
  for (const char* output :
       {"out.png", "out.jpg", "out.webp", "out.tiff", "out.mkv", "out.mp4", "out.apng"})
    EXPECT_THAT(bytes_from("in.jpg", output), Not(HasSubstr("SECRET"))) << output;
}

TEST_F(CliMetadata, ACoverLosesItsPositionAndKeepsItsPixels) {
  write_file(folder() / "cover.jpg", tagged_jpeg());
  scale("cover.jpg --metadata all -o cover.png");
  for (const std::string cover : {"cover.jpg", "cover.png"}) {
    ffmpeg("-f lavfi -i color=s=32x32:d=0.2 -i " + cover +
           " -map 0 -map 1 -c:v:1 copy -disposition:v:1 attached_pic in.mp4");
    for (const std::string output : {"out.mp4", "out.mkv"}) {
      EXPECT_THAT(bytes_from("in.mp4 --metadata all", output), HasSubstr("SECRET"));
      EXPECT_THAT(bytes_from("in.mp4", output), Not(HasSubstr("SECRET")));
      ffmpeg(concat("-i ", output, " -map v:1 -c copy -update 1 kept_", cover));
      EXPECT_EQ(frame_sums("kept_" + cover), frame_sums(cover));
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
