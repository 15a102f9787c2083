#include "hosts/harness/jpeg_test.hpp"

#include <cstdint>

#include "support/raw.hpp"

namespace gpuscale::test {

std::vector<Route> mjpeg_routes() {
  return {{"cpu", Frames::kSoftware}, {"auto", Frames::kSoftware}, {"auto", Frames::kDecoded}};
}

std::vector<Route> jpeg_cli_routes() {
  return {{"cpu", Frames::kSoftware}, {"auto", Frames::kDecoded}};
}

Picture picture_of(const std::string& raw, const Description& description) {
  return from_raw(description, {reinterpret_cast<const uint8_t*>(raw.data()), raw.size()});
}

Description jpeg_planes(const std::string& format, int width, int height) {
  return Description(format, width, height, GPUSCALE_CHROMA_LOC_CENTER)
      .with("matrix=bt601 range=full");
}

std::string woven(const std::string& top, const std::string& bottom, const Description& field) {
  const std::vector<gpuscale_plane_size> whole =
      field.resized(field.width, 2 * field.height).planes();
  std::string frame;
  size_t start = 0;
  for (size_t plane = 0; plane < whole.size(); ++plane) {
    const size_t row_bytes = whole[plane].row_bytes;
    for (size_t y = 0; y < whole[plane].rows; ++y) {
      frame.append(y % 2 == 0 ? top : bottom, start + y / 2 * row_bytes, row_bytes);
    }
    start += field.planes()[plane].rows * row_bytes;
  }
  return frame;
}

void JpegTest::put(const std::string& name, const std::string& bytes) const {
  write_file(folder() / name, bytes);
}

std::string JpegTest::get(const std::string& name) const { return read_file(folder() / name); }

void JpegTest::make_stream(const std::string& name, const std::vector<std::string>& packets,
                           const std::string& options) const {
  for (size_t index = 0; index < packets.size(); ++index) {
    put(name + std::to_string(index) + ".jpg", packets[index]);
  }
  ffmpeg("-c:v mjpeg -i " + name + "%d.jpg -c copy " + options + ' ' + name);
}

void JpegTest::make_interlaced_avi(const std::string& name,
                                   const std::vector<std::string>& packets) const {
  make_stream(name, packets);
  std::string avi = get(name);
  constexpr size_t kHeightOffset = 16;
  char& height = avi.at(avi.find("strf") + kHeightOffset);
  ASSERT_LT(static_cast<uint8_t>(height), 128) << "only the low byte is doubled";
  height = static_cast<char>(2 * height);
  put(name, avi);
}

void JpegTest::expect_decoder(const std::string& log, const std::string& gpu_path) const {
  const size_t lines = count_lines_with(log, "decoder: JPEG on the ");
  EXPECT_GT(lines, 0) << log;
  EXPECT_EQ(count_lines_with(log, "JPEG on the " + (route().on_gpu() ? gpu_path : "cpu") + " path"),
            lines)
      << log;
}

}  // namespace gpuscale::test
