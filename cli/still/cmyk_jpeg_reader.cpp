#include <algorithm>
#include <gpuscale/gpuscale.hpp>

#include "still/description.hpp"
#include "still/jpeg_metadata.hpp"
#include "still/libjpeg.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_reader.hpp"

namespace gpuscale::cli {
namespace {

class CmykJpegReader final : public StillReader {
 public:
  explicit CmykJpegReader(StillSource source) : StillReader(std::move(source)) {
    const gpuscale_jpeg_info info = read_header();
    header_.library = "libjpeg";
    header_.layout = AV_PIX_FMT_RGB0;
    set_size(info.width, info.height);
  }

  Frame read(FramePool& pool, int /*threads*/) override {
    Frame frame = new_frame(pool, header_.layout, header_.width, header_.height);
    decode(*frame);
    const std::string_view file = source_.file.contents();
    const gpuscale_jpeg_info info = read_header();
    const std::vector<uint8_t> profile =
        info.icc_bytes != 0 ? read_jpeg_icc(bytes_of(file), info) : std::vector<uint8_t>();
    attach_ink_profile(*frame, text_of(profile.data(), profile.size()));
    attach_orientation(*frame, info.orientation);
    attach_densities(*frame, info.sar_den, info.sar_num);
    attach_exif(*frame, text_of(info.exif, info.exif_bytes));
    attach_jpeg_texts(*frame, file);
    return frame;
  }

 private:
  gpuscale_jpeg_info read_header() {
    return read_jpeg_header(bytes_of(source_.file.contents()),
                            Options{{"max_pixels", "4294836225"}});
  }

  void decode(AVFrame& frame) {
    constexpr int kMostScans = 100;  // each may take the whole picture's time
    const auto file = bytes_of(source_.file.contents());
    Libjpeg jpeg(source_.name + " is cut short or corrupt");
    jpeg_progress_mgr progress{};
    progress.progress_monitor = [](j_common_ptr info) {
      if (reinterpret_cast<j_decompress_ptr>(info)->input_scan_number > kMostScans)
        info->err->error_exit(info);
    };
    jpeg.call([&](j_decompress_ptr info) {
      info->progress = &progress;
      jpeg_mem_src(info, file.data(), file.size());
      jpeg_read_header(info, TRUE);
    });
    jpeg.take_warning();  // of the header, which spares the pixels
    jpeg.call(jpeg_start_decompress);
    const jpeg_decompress_struct& state = jpeg.info();
    if (state.output_components != 4 || std::cmp_not_equal(state.output_width, frame.width) ||
        std::cmp_not_equal(state.output_height, frame.height))
      source_.fail("its headers disagree");
    for (ptrdiff_t y = 0; y < frame.height; ++y) {
      uint8_t* row = frame.data[0] + y * frame.linesize[0];
      jpeg.call([&](j_decompress_ptr info) { jpeg_read_scanlines(info, &row, 1); });
      // Photoshop stores the inks inverted, and every other program follows it.
      std::transform(row, row + ptrdiff_t{4} * frame.width, row, std::bit_not());
    }
    if (const std::string fault = jpeg.take_warning(); !fault.empty()) source_.end_early(fault);
  }
};

}  // namespace

std::unique_ptr<StillReader> open_cmyk_jpeg(StillSource source) {
  return std::make_unique<CmykJpegReader>(std::move(source));
}

}  // namespace gpuscale::cli
