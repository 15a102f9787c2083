#include <algorithm>
#include <array>

#include "base/layouts.hpp"
#include "still/description.hpp"
#include "still/libjpeg.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_file.hpp"
#include "still/still_writer.hpp"

namespace gpuscale::cli {
namespace {

// A string that grows.
struct Destination : jpeg_destination_mgr {
  Destination() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr info) { static_cast<Destination*>(info->dest)->grow(); };
    empty_output_buffer = [](j_compress_ptr info) {
      return static_cast<Destination*>(info->dest)->grow();
    };
    term_destination = [](j_compress_ptr) {};
  }

  boolean grow() {
    const size_t used = bytes.size();
    bytes.resize(std::max<size_t>(2 * used, 1 << 16));
    next_output_byte = reinterpret_cast<uint8_t*>(&bytes[used]);
    free_in_buffer = bytes.size() - used;
    return TRUE;
  }

  std::string bytes;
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

class JpegWriter final : public StillWriter {
 public:
  explicit JpegWriter(const StillSettings& settings)
      : quality_(settings.quality), is_progressive_(settings.is_progressive) {}

  void add(const AVFrame& frame) override {
    jpeg_.call([&](j_compress_ptr info) {
      info->dest = &destination_;
      describe_picture(info, frame, quality_);
      if (is_progressive_) jpeg_simple_progression(info);
      jpeg_start_compress(info, TRUE);
    });
    write_segment({"Exif\0\0", 6}, exif_of(frame));
    write_segment(kJpegXmpMark, xmp_of(frame));
    if (const std::string profile = profile_for(frame); !profile.empty())
      jpeg_.call([&](j_compress_ptr info) {
        jpeg_write_icc_profile(info, bytes_of(profile).data(), profile.size());
      });
    write_planes(frame);
  }

  std::string finish() override {
    jpeg_.call(jpeg_finish_compress);
    destination_.bytes.resize(destination_.bytes.size() - destination_.free_in_buffer);
    return std::move(destination_.bytes);
  }

 private:
  void write_segment(std::string_view mark, std::string_view data) {
    const std::string whole = std::string(mark).append(data);
    if (!data.empty())
      jpeg_.call([&](j_compress_ptr info) {
        jpeg_write_marker(info, JPEG_APP0 + 1, bytes_of(whole).data(), whole.size());
      });
  }

  void write_planes(const AVFrame& frame) {
    const jpeg_compress_struct& state = jpeg_.info();
    std::vector<McuRow> mcu_rows(state.comp_info, state.comp_info + state.num_components);
    for (size_t mcu_row = 0; state.next_scanline < state.image_height; ++mcu_row) {
      std::array<JSAMPARRAY, 3> planes{};
      for (size_t plane = 0; plane < mcu_rows.size(); ++plane)
        planes[plane] = mcu_rows[plane].load(frame, mcu_row);
      jpeg_.call([&](j_compress_ptr info) {
        jpeg_write_raw_data(info, planes.data(), info->max_v_samp_factor * DCTSIZE);
      });
    }
  }

  int quality_;
  bool is_progressive_;
  Destination destination_;
  Libjpeg<jpeg_compress_struct> jpeg_{"cannot encode the JPEG"};
};

}  // namespace

const StillType& jpeg_type() {
  static const StillType type{
      "libjpeg",
      {AV_PIX_FMT_GRAY8, AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV444P,
       AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUVJ444P},
      {},
      make_still_writer<JpegWriter>};
  return type;
}

}  // namespace gpuscale::cli
