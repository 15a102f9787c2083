// Files that are not laid out as libjpeg would, but that cameras and programs do write.
#include "jpeg/harness/edits.hpp"
#include "jpeg/harness/ways.hpp"

namespace gpuscale::test {
namespace {

// One scan or several, with restart markers or none, on both of the GPU's paths.
Samples layouts() {
  return {Sample(Recipe{}), Sample(Recipe{.restart_interval = 1}),
          Sample(Recipe{.restart_interval = 2}.separate_scans()),
          Sample(Recipe{.restart_interval = 2, .progressive = true})};
}

template <class Edit>
Samples edited(Edit edit) {
  Samples samples = layouts();
  for (Sample& sample : samples) sample.file = edit(sample.file);
  return samples;
}

File before_every_marker(File file, const File& bytes) {
  const std::vector<Marker> markers = markers_of(file);
  for (size_t index = markers.size() - 1; index > 0; --index)
    file = inserted(file, markers[index].start, bytes);
  return file;
}

File with_one_component_id(File file) {
  for (int component = 0; component < 3; ++component) {
    file[find_marker(file, kSof0).start + 10 + 3 * component] = 1;
    file[find_marker(file, kSos).start + 5 + 2 * component] = 1;
  }
  return file;
}

TEST_P(EveryWay, WebcamFramesHaveNoHuffmanTables) {
  const File frame = encode({.sampling = {{2, 1}}, .restart_interval = 3});
  expect_exact(
      in_every_form({{"no DHT", without(frame, kDht)},
                     {"no DHT, separate", without(encode(Recipe{}.separate_scans()), kDht)}}));
}

TEST_P(EveryWay, FillBytesBeforeMarkers) {
  for (const size_t count : {1, 2, 17, 5000}) {
    SCOPED_TRACE(count);
    expect_exact(
        edited([&](const File& file) { return before_every_marker(file, File(count, 0xFF)); }));
  }
}

TEST_P(EveryWay, JunkBeforeMarkers) {
  for (const File& junk :
       {File{0}, File{0x12, 0xFF, 0x00, 0xD9}, File(700, 0x00), File(700, 0xFE)}) {
    SCOPED_TRACE(junk.size());
    expect_exact(edited([&](const File& file) { return before_every_marker(file, junk); }));
  }
}

TEST_P(EveryWay, AThumbnailInASegmentIsNotThePicture) {
  const File thumbnail = encode({.width = 8, .height = 8});
  expect_exact(edited([&](const File& file) {
    const File commented = inserted(file, find_marker(file, kSos).start, segment(kCom, thumbnail));
    return inserted(commented, 2, segment(kApp0 + 1, thumbnail));
  }));
}

TEST_P(EveryWay, DataAfterThePictureIsIgnored) {
  File noise(20000);
  Random random(1);
  for (uint8_t& byte : noise) byte = random.between(0, 255);
  const File second_view = encode({.restart_interval = 1, .pattern = noise_pattern()});
  for (const File& tail : {File{0xFF}, File(5000, 0), noise, second_view}) {
    SCOPED_TRACE(tail.size());
    expect_exact(edited([&](const File& file) { return join({file, tail}); }));
  }
}

TEST_P(EveryWay, TheEndMarkerMayBeMissing) {
  for (const size_t lost : {1, 2})
    expect_exact(edited([&](const File& file) { return cut(file, file.size() - lost); }));
}

TEST_P(EveryWay, ARestartMarkerMayFollowTheLastInterval) {
  const File file = encode({.width = 48, .height = 16, .restart_interval = 1});
  expect_exact({{"", inserted(file, file.size() - 2, {0xFF, kRst0 + 2})}});
}

TEST_P(EveryWay, TheLatestDefinitionCounts) {
  const File other = encode({.quality = 30, .optimised = true, .restart_interval = 5});
  File stale;
  for (const Marker& marker : markers_of(other)) {
    if (marker.code == kDqt || marker.code == kDht || marker.code == kDri)
      stale.insert(stale.end(), other.begin() + marker.start, other.begin() + marker.end);
  }
  expect_exact(edited([&](const File& file) {
    return inserted(file, 2, join({stale, segment(kDri, {0, 0})}));
  }));
}

TEST_P(EveryWay, AQuantiserMayChangeBetweenScans) {
  const File file = encode(Recipe{}.separate_scans());
  const File chroma_table = segment(kDqt, join({{1}, File(64, 3)}));
  expect_exact({{"", inserted(file, find_marker(file, kSos, 2).start, chroma_table)}});
}

TEST_P(EveryWay, ComponentsWithTheSameIdGoToLibjpeg) {
  expect_exact({{"", with_one_component_id(encode({})), GPUSCALE_JPEG_PATH_HYBRID}});
}

TEST_P(EveryWay, NothingAfterTheOnlyScanIsRead) {
  const File file = encode({});
  const File unended = inserted(file, file.size() - 2, {0xFF, kSoi});
  expect_exact(
      {{"plain", unended}, {"odd", with_one_component_id(unended), GPUSCALE_JPEG_PATH_HYBRID}});
}

}  // namespace
}  // namespace gpuscale::test
