// The JPEGs of many workers go through the decoder and the encoder together.
#include <nlohmann/json.hpp>

#include "hosts/harness/film_test.hpp"
#include "hosts/harness/jpeg.hpp"

namespace gpuscale::test {
namespace {

using Gathering = FilmTest;

TEST_P(Gathering, GivesEachFileItsOwnResult) {
  constexpr int kFiles = 240;
  std::filesystem::create_directory(folder() / "in");
  for (int index = 0; index < kFiles; ++index) {
    const std::string jpeg =
        make_jpeg({.width = 200 + index,
                   .height = 150,
                   .coding = index % 5 == 0 ? JpegCoding::kBaseline : JpegCoding::kProgressive,
                   .seed = 1 + index});
    write_file(folder() / "in" / (std::to_string(index) + ".jpg"),
               index % 7 == 0 ? cut_short(jpeg) : jpeg);
  }
  const Outcome together = try_gpuscale("in --json -o together/ --backend " + GetParam());
  const Outcome alone = try_gpuscale("in --jobs 1 -o alone/ --backend cpu");
  EXPECT_EQ(nlohmann::json::parse(together.out)["failed"], (kFiles + 6) / 7) << together;
  EXPECT_THAT(split(together.err, '\n'),
              testing::UnorderedElementsAreArray(split(alone.err, '\n')));
  EXPECT_EQ(sh("diff -r together alone"), "");
}

INSTANTIATE_TEST_SUITE_P(On, Gathering, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
