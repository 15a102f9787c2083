#include "write/jpeg_encoder.hpp"

extern "C" {
#include <libavcodec/exif.h>
}

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>

#include "base/layouts.hpp"

// It needs <cstdio> first.
#include <jpeglib.h>

namespace gpuscale::cli {
namespace {

constexpr const char* kFailure = "cannot encode the JPEG";

// Owns a compressor that writes to a vector, and turns its errors into exceptions.
class Compressor {
 public:
  Compressor() {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = [](j_common_ptr info) { std::longjmp(owner(info).escape_, 1); };
    errors_.emit_message = [](j_common_ptr, int) {};
    call([](j_compress_ptr info) { jpeg_create_compress(info); });
    destination_.init_destination = [](j_compress_ptr info) { owner(info).grow(); };
    destination_.empty_output_buffer = [](j_compress_ptr info) { return owner(info).grow(); };
    destination_.term_destination = [](j_compress_ptr) {};
    info_.dest = &destination_;
  }
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;
  ~Compressor() { jpeg_destroy_compress(&info_); }

  // libjpeg leaves by longjmp, so `calls` must own nothing.
  template <class Calls>
  void call(const Calls& calls) {
    if (setjmp(escape_) == 0) return calls(&info_);
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message.data());
    throw AvError(std::string(kFailure) + ": " + message.data());
  }

  [[nodiscard]] const jpeg_compress_struct& info() const { return info_; }

  std::vector<uint8_t> finish() {
    call(jpeg_finish_compress);
    bytes_.resize(bytes_.size() - destination_.free_in_buffer);
    return std::move(bytes_);
  }

 private:
  template <class Info>
  static Compressor& owner(Info* info) {
    return *static_cast<Compressor*>(info->client_data);
  }

  boolean grow() {
    const size_t used = bytes_.size();
    bytes_.resize(std::max<size_t>(2 * used, 1 << 16));
    destination_.next_output_byte = &bytes_[used];
    destination_.free_in_buffer = bytes_.size() - used;
    return TRUE;
  }

  jpeg_compress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{};
  std::jmp_buf escape_{};
  std::vector<uint8_t> bytes_;
};

void describe_picture(j_compress_ptr info, const AVFrame& frame, int quality) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(layout_of(frame));
  info->image_width = frame.width;
  info->image_height = frame.height;
  info->input_components = layout.nb_components;
  info->in_color_space = layout.nb_components == 1 ? JCS_GRAYSCALE : JCS_YCbCr;
  jpeg_set_defaults(info);
  jpeg_set_quality(info, quality, TRUE);
  info->raw_data_in = TRUE;
  info->optimize_coding = TRUE;
  info->comp_info[0].h_samp_factor = 1 << layout.log2_chroma_w;
  info->comp_info[0].v_samp_factor = 1 << layout.log2_chroma_h;

  // As FFmpeg reads JFIF's densities, which is how the frame got its own.
  AVRational aspect = frame.sample_aspect_ratio;
  av_reduce(&aspect.num, &aspect.den, aspect.num, aspect.den, UINT16_MAX);
  if (aspect.num <= 0 || aspect.den <= 0) return;
  info->X_density = aspect.num;
  info->Y_density = aspect.den;
}

// Null for an upright picture.
BufferRef exif_of(const AVFrame& frame) {
  const AVFrameSideData* matrix = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  if (matrix == nullptr) return nullptr;
  const uint64_t orientation =
      av_exif_matrix_to_orientation(reinterpret_cast<const int32_t*>(matrix->data));
  if (orientation <= 1) return nullptr;

  AVExifMetadata exif{};
  const Owned<AVExifMetadata, av_exif_free> entries(&exif);
  check(av_exif_set_entry(nullptr, &exif, av_exif_get_tag_id("Orientation"), AV_TIFF_SHORT, 1,
                          nullptr, 0, &orientation),
        kFailure);
  AVBufferRef* written = nullptr;
  check(av_exif_write(nullptr, &exif, &written, AV_EXIF_EXIF00), kFailure);
  return BufferRef(written);
}

// One row of MCUs of one plane. libjpeg takes whole blocks, so the edges are repeated.
class McuRow {
 public:
  explicit McuRow(const jpeg_component_info& plane)
      : plane_(plane),
        pitch_(plane.width_in_blocks * DCTSIZE),
        rows_(plane.v_samp_factor * DCTSIZE),
        samples_(pitch_ * rows_.size()) {}

  JSAMPARRAY load(const AVFrame& frame, size_t mcu_row) {
    const int index = plane_.component_index;
    for (size_t row = 0; row < rows_.size(); ++row) {
      const size_t y =
          std::min<size_t>(mcu_row * rows_.size() + row, plane_.downsampled_height - 1);
      rows_[row] = &samples_[row * pitch_];
      uint8_t* end = std::copy_n(frame.data[index] + y * frame.linesize[index],
                                 plane_.downsampled_width, rows_[row]);
      std::fill(end, rows_[row] + pitch_, end[-1]);
    }
    return rows_.data();
  }

 private:
  const jpeg_component_info& plane_;
  size_t pitch_;
  std::vector<JSAMPROW> rows_;
  std::vector<uint8_t> samples_;
};

}  // namespace

std::vector<uint8_t> encode_jpeg(const AVFrame& frame, int quality) {
  const BufferRef exif = exif_of(frame);
  const AVFrameSideData* profile = av_frame_get_side_data(&frame, AV_FRAME_DATA_ICC_PROFILE);
  Compressor compressor;
  compressor.call([&](j_compress_ptr info) {
    describe_picture(info, frame, quality);
    jpeg_start_compress(info, TRUE);
    if (exif) jpeg_write_marker(info, JPEG_APP0 + 1, exif->data, exif->size);
    if (profile != nullptr && profile->size != 0)
      jpeg_write_icc_profile(info, profile->data, profile->size);
  });

  const jpeg_compress_struct& state = compressor.info();
  std::vector<McuRow> mcu_rows(state.comp_info, state.comp_info + state.num_components);
  for (size_t mcu_row = 0; state.next_scanline < state.image_height; ++mcu_row) {
    std::array<JSAMPARRAY, 3> planes{};
    for (size_t plane = 0; plane < mcu_rows.size(); ++plane)
      planes[plane] = mcu_rows[plane].load(frame, mcu_row);
    compressor.call([&](j_compress_ptr info) {
      jpeg_write_raw_data(info, planes.data(), info->max_v_samp_factor * DCTSIZE);
    });
  }
  return compressor.finish();
}

}  // namespace gpuscale::cli
