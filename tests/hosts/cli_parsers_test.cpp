// The command's own small parsers, on seeded changes to real files.
#include "hosts/harness/cli_test.hpp"
#include "read/declarations.hpp"
#include "support/patterns.hpp"
#include "tracks/cover.hpp"

namespace gpuscale::test {
namespace {

using CliParsers = CliTest;

std::string mutated(std::string bytes, Random& random) {
  const auto anywhere = [&] { return random.between(0, static_cast<int>(bytes.size()) - 1); };
  for (int turn = random.between(0, 6); turn > 0; --turn)
    bytes[random.one_in(2) ? anywhere() : anywhere() % 64] =
        static_cast<char>(random.one_in(3) ? 255 * random.between(0, 1) : random.between(0, 255));
  return random.one_in(2) ? bytes
                          : bytes.substr(0, random.one_in(2) ? anywhere() : anywhere() % 64);
}

TEST_F(CliParsers, AWholeFileHasNoShortfallAndNoChangeToOneUpsetsTheirReading) {
  const std::pair<std::string, std::string> files[] = {
      {"in.gif", "gif"}, {"in.apng", "apng"}, {"in.wmv", "asf"},        {"in.avi", "avi"},
      {"in.ogv", "ogg"}, {"in.nut", "nut"},   {"in.webp", "webp_anim"}, {"in.ras", "sunrast_pipe"}};
  Random random(1);
  for (const auto& [file, type] : files) {
    ffmpeg("-f lavfi -i testsrc2=s=32x32:d=0.1 -update 1 " +
           std::string(type == "ogg" ? "-c:v libvpx " : "") + file);
    const std::string whole = read_file(folder() / file);
    EXPECT_EQ(cli::find_shortfall(type, {whole, whole, std::ssize(whole)}), "") << file;
    EXPECT_FALSE(cli::has_odd_end(type, whole)) << file;
    for (int turn = 0; turn < 3000; ++turn) {
      const std::string bytes = mutated(whole, random);
      cli::find_shortfall(type, {bytes, bytes, std::ssize(bytes)});
      cli::has_odd_end(type, bytes);
      const int plays = cli::find_play_count(type, bytes).value_or(0);
      ASSERT_TRUE(plays >= 0 && plays <= 65535) << file;
    }
  }
}

TEST_F(CliParsers, ACoverNeverGrowsAndASecondCleaningChangesNothing) {
  Random random(1);
  for (const std::string file : {"in.jpg", "in.png"}) {
    make_picture("testsrc2=s=32x32", file);
    const std::string whole = read_file(folder() / file);
    for (int turn = 0; turn < 10000; ++turn) {
      const std::string bytes = mutated(whole, random);
      const std::string plain = cli::without_picture_metadata(bytes);
      ASSERT_LE(plain.size(), bytes.size());
      ASSERT_EQ(cli::without_picture_metadata(plain), plain);
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
