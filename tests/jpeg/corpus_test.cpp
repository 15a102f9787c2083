// Files from cameras and from other decoders' tests, in the folder that GPUSCALE_CORPUS names.
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "jpeg/harness/reference.hpp"
#include "jpeg/harness/ways.hpp"

namespace gpuscale::test {
namespace {

// From the first frame header that no other segment holds.
bool is_huffman(const File& file) {
  size_t at = 2;
  while (file.at(at + 1) / 16 != 0xC || file[at + 1] == 0xC4 || file[at + 1] == 0xCC)
    at += 2 + file.at(at + 2) * 256 + file.at(at + 3);
  return file[at + 1] <= 0xC2;
}

Sample load(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  const File file{std::istreambuf_iterator<char>(stream), {}};
  // These have more scans than a GPU walks.
  const bool has_many_scans = path.stem().string().ends_with("_spectral_all") ||
                              path.stem().string().ends_with("_successive");
  return {path.filename(), file,
          is_huffman(file) && !has_many_scans ? GPUSCALE_JPEG_PATH_GPU : GPUSCALE_JPEG_PATH_HYBRID};
}

TEST_P(EveryWay, TheLargeCorpus) {
  const char* const corpus = std::getenv("GPUSCALE_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "GPUSCALE_CORPUS is not set";
  int files = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::path(corpus) / "jpeg")) {
    const Sample sample = load(entry.path());
    ++files;
    if (decode_reference(sample.file, GPUSCALE_JPEG_PLANES).planes.empty()) {
      EXPECT_EQ(decode({sample})[0].status, GPUSCALE_ERROR_UNSUPPORTED) << sample.name;
    } else {
      expect_exact(sample.file.size() < 100'000 ? in_every_form({sample}) : Samples{sample});
    }
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace gpuscale::test
