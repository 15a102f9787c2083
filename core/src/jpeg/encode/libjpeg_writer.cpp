#include "jpeg/encode/libjpeg_writer.hpp"

#include <algorithm>
#include <csetjmp>
#include <cstdio>

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

namespace gs::jpeg::encode {
namespace {

// Owns a compressor. Past the end of its output it only counts.
class LibjpegWriter {
 public:
  explicit LibjpegWriter(std::span<uint8_t> output) : offered_(output.size()) {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = [](j_common_ptr info) { std::longjmp(owner(info).escape_, 1); };
    call([](j_compress_ptr info) { jpeg_create_compress(info); });
    destination_ = {output.data(), output.size(), [](j_compress_ptr) {},
                    [](j_compress_ptr info) { return owner(info).overflow(); },
                    [](j_compress_ptr) {}};
    if (output.empty()) overflow();
    info_.dest = &destination_;
  }
  ~LibjpegWriter() { jpeg_destroy_compress(&info_); }
  LibjpegWriter(const LibjpegWriter&) = delete;
  LibjpegWriter& operator=(const LibjpegWriter&) = delete;

  // The only way to call libjpeg. It leaves by longjmp, so `calls` must own nothing.
  template <class Calls>
  void call(const Calls& calls) {
    if (setjmp(escape_) != 0) throw_failure();
    calls(&info_);
  }

  const jpeg_compress_struct& info() const { return info_; }

  // Returns the file's size.
  size_t finish() {
    call(jpeg_finish_compress);
    return offered_ - destination_.free_in_buffer;
  }

 private:
  static LibjpegWriter& owner(auto* info) {
    return *static_cast<LibjpegWriter*>(info->client_data);
  }

  boolean overflow() {
    destination_.next_output_byte = nowhere_.data();
    offered_ += destination_.free_in_buffer = nowhere_.size();
    return TRUE;
  }

  [[noreturn]] void throw_failure() {
    if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message.data());
    throw Error(GPUSCALE_ERROR_INTERNAL, concat("cannot encode the JPEG: ", message.data()));
  }

  size_t offered_;
  std::array<uint8_t, 4096> nowhere_{};
  jpeg_compress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{};
  std::jmp_buf escape_{};
};

void describe(j_compress_ptr info, const Job& job) {
  const J_COLOR_SPACE coded = job.mcu.components == 1 ? JCS_GRAYSCALE : JCS_YCbCr;
  info->image_width = job.width;
  info->image_height = job.height;
  info->input_components =
      job.rgb_pixel_bytes != 0 ? job.rgb_pixel_bytes : static_cast<int>(job.mcu.components);
  info->in_color_space = job.rgb_pixel_bytes == 3   ? JCS_EXT_RGB
                         : job.rgb_pixel_bytes == 4 ? JCS_EXT_RGBX
                                                    : coded;
  jpeg_set_defaults(info);
  jpeg_set_colorspace(info, coded);
  jpeg_set_quality(info, job.quality, TRUE);
  info->raw_data_in = job.rgb_pixel_bytes == 0 ? TRUE : FALSE;
  info->optimize_coding = job.coding != GPUSCALE_JPEG_STANDARD ? TRUE : FALSE;
  info->comp_info[0].h_samp_factor = static_cast<int>(job.mcu.across);
  info->comp_info[0].v_samp_factor = static_cast<int>(job.mcu.down);
  if (job.coding == GPUSCALE_JPEG_PROGRESSIVE) jpeg_simple_progression(info);
}

void write_segments(j_compress_ptr info, Bytes segments) {
  while (!segments.empty()) {
    const size_t length = segments[2] << 8 | segments[3];
    jpeg_write_marker(info, segments[1], segments.data() + 4, length - 2);
    segments = segments.subspan(2 + length);
  }
}

// One row of MCUs of one plane. libjpeg takes whole blocks, so the edges are repeated.
class McuRow {
 public:
  explicit McuRow(const jpeg_component_info& plane)
      : plane_(plane),
        pitch_(size_t{plane.width_in_blocks} * kBlockSide),
        rows_(static_cast<size_t>(plane.v_samp_factor) * kBlockSide),
        samples_(pitch_ * rows_.size()) {}

  JSAMPARRAY load(const Frame& frame, size_t mcu_row) {
    for (size_t row = 0; row < rows_.size(); ++row) {
      const size_t y =
          std::min<size_t>(mcu_row * rows_.size() + row, plane_.downsampled_height - 1);
      rows_[row] = &samples_[row * pitch_];
      uint8_t* end = std::copy_n(frame.planes[plane_.component_index].row(static_cast<int>(y)),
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

void write_planes(LibjpegWriter& writer, const Job& job) {
  const jpeg_compress_struct& state = writer.info();
  std::vector<McuRow> mcu_rows(state.comp_info, state.comp_info + state.num_components);
  for (size_t mcu_row = 0; mcu_row < job.mcus_down(); ++mcu_row) {
    std::array<JSAMPARRAY, 3> planes{};
    for (size_t plane = 0; plane < mcu_rows.size(); ++plane)
      planes[plane] = mcu_rows[plane].load(job.source, mcu_row);
    writer.call([&](j_compress_ptr info) {
      jpeg_write_raw_data(info, planes.data(), job.mcu.down * kBlockSide);
    });
  }
}

void fill_array(j_compress_ptr info, jvirt_barray_ptr array, const Job& job, uint32_t component,
                const int16_t* coefficients) {
  const uint32_t across = info->comp_info[component].h_samp_factor;
  const uint32_t down = info->comp_info[component].v_samp_factor;
  const uint32_t first_block = component == 0 ? 0 : job.mcu.luma_blocks() + component - 1;
  for (uint32_t y = 0; y < job.mcus_down() * down; ++y) {
    JBLOCKROW row =
        *info->mem->access_virt_barray(reinterpret_cast<j_common_ptr>(info), array, y, 1, TRUE);
    for (uint32_t x = 0; x < job.mcus_across() * across; ++x) {
      const size_t mcu = y / down * job.mcus_across() + x / across;
      const size_t block = mcu * job.mcu.blocks() + first_block + y % down * across + x % across;
      const int16_t* next = coefficients + block * kBlockSamples;
      for (const int place : kZigzag) row[x][place] = *next++;
    }
  }
}

}  // namespace

const QuantiserSteps& quantiser_steps(int quality, int slot) {
  static const auto all = [] {
    std::array<std::array<QuantiserSteps, 2>, 100> steps{};
    LibjpegWriter writer({});
    for (int each = 1; each <= 100; ++each) {
      writer.call([&](j_compress_ptr info) { jpeg_set_quality(info, each, TRUE); });
      for (int i = 0; i < 2 * kBlockSamples; ++i) {
        steps[each - 1][i % 2][i / 2] =
            writer.info().quant_tbl_ptrs[i % 2]->quantval[kZigzag[i / 2]];
      }
    }
    return steps;
  }();
  return all[quality - 1][slot];
}

void encode_with_libjpeg(Job& job) {
  LibjpegWriter writer(job.output);
  writer.call([&](j_compress_ptr info) {
    describe(info, job);
    jpeg_start_compress(info, TRUE);
    write_segments(info, job.segments);
    for (int y = 0; job.rgb_pixel_bytes != 0 && y < job.height; ++y) {
      JSAMPROW row = job.source.planes[0].row(y);
      jpeg_write_scanlines(info, &row, 1);
    }
  });
  if (job.rgb_pixel_bytes == 0) write_planes(writer, job);
  job.set_size(writer.finish());
}

void write_coefficients(Job& job, const int16_t* coefficients) {
  LibjpegWriter writer(job.output);
  std::array<jvirt_barray_ptr, 3> arrays{};
  writer.call([&](j_compress_ptr info) {
    describe(info, job);
    for (uint32_t index = 0; index < job.mcu.components; ++index) {
      const jpeg_component_info& component = info->comp_info[index];
      arrays[index] = info->mem->request_virt_barray(
          reinterpret_cast<j_common_ptr>(info), JPOOL_IMAGE, FALSE,
          job.mcus_across() * component.h_samp_factor, job.mcus_down() * component.v_samp_factor,
          component.v_samp_factor);
    }
    jpeg_write_coefficients(info, arrays.data());
    write_segments(info, job.segments);
    for (uint32_t index = 0; index < job.mcu.components; ++index)
      fill_array(info, arrays[index], job, index, coefficients);
  });
  job.set_size(writer.finish());
}

}  // namespace gs::jpeg::encode
