#include "jpeg/harness/reference.hpp"

#include <algorithm>
#include <cmath>

#include "jpeg/harness/libjpeg_object.hpp"

// It needs jpeglib.h first.
#include <jerror.h>

namespace gpuscale::test {
namespace {

using Decompressor = LibjpegObject<jpeg_decompress_struct>;

// With more than a block's worth of bytes in hand, libjpeg takes a fast way that lets invalid
// Huffman codes pass in silence.
class TricklingSource : public jpeg_source_mgr {
 public:
  explicit TricklingSource(FileView file) : jpeg_source_mgr{}, rest_(file) {
    init_source = term_source = [](j_decompress_ptr) {};
    resync_to_restart = jpeg_resync_to_restart;
    fill_input_buffer = [](j_decompress_ptr info) -> boolean {
      static_cast<TricklingSource*>(info->src)->refill();
      return TRUE;
    };
    skip_input_data = [](j_decompress_ptr info, long count) {
      static_cast<TricklingSource*>(info->src)->skip(count);
    };
  }

  bool ran_out() const { return ran_out_; }

 private:
  void refill() {
    static constexpr uint8_t kEnd[] = {0xFF, JPEG_EOI};
    if (rest_.empty()) {
      rest_ = kEnd;
      ran_out_ = true;
    }
    next_input_byte = rest_.data();
    bytes_in_buffer = std::min<size_t>(rest_.size(), 256);
    rest_ = rest_.subspan(bytes_in_buffer);
  }

  void skip(long count) {
    for (; count > 0; --count, ++next_input_byte, --bytes_in_buffer) {
      if (bytes_in_buffer == 0) refill();
    }
  }

  FileView rest_;
  bool ran_out_ = false;
};

void note_warning(j_common_ptr info, int level) {
  constexpr int kLosses[] = {JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_ARITH_BAD_CODE,
                             JWRN_MUST_RESYNC, JWRN_BOGUS_PROGRESSION};
  auto& reference = *static_cast<Reference*>(info->client_data);
  const int code = info->err->msg_code;
  if (level >= 0 || std::ranges::count(kLosses, code) == 0 || !reference.damage.empty()) return;
  reference.damage = latest_message(info);
  reference.has_invalid_code = code == JWRN_HUFF_BAD_CODE;
}

Planes read_planes(Decompressor& info) {
  info.raw_data_out = TRUE;
  jpeg_start_decompress(&info);
  Planes planes;
  std::vector<JSAMPARRAY> bands;
  for (const jpeg_component_info& component : std::span(info.comp_info, info.num_components)) {
    planes.push_back({component.downsampled_width, {}});
    bands.push_back(info.make_band(component));
  }
  while (info.output_scanline < info.output_height) {
    jpeg_read_raw_data(&info, bands.data(), info.max_v_samp_factor * DCTSIZE);
    for (size_t index = 0; index < planes.size(); ++index) {
      auto& [width, bytes] = planes[index];
      const jpeg_component_info& component = info.comp_info[index];
      for (const uint8_t* row : std::span(bands[index], component.v_samp_factor * DCTSIZE)) {
        if (bytes.size() < width * component.downsampled_height)
          bytes.insert(bytes.end(), row, row + width);
      }
    }
  }
  return planes;
}

// The light that djpeg's PPM writer finds.
uint8_t channel_of(std::span<const uint8_t> pixel, int channel) {
  if (pixel.size() == 4) return std::lround(pixel[channel] * pixel[3] / 255.0);
  return pixel[pixel.size() == 1 ? 0 : channel];
}

Planes read_rgb(Decompressor& info, size_t pixel_bytes) {
  jpeg_start_decompress(&info);
  const size_t components = info.output_components;
  BytePlane plane{info.output_width * pixel_bytes, {}};
  plane.bytes.resize(plane.row_bytes * info.output_height, 255);
  std::vector<uint8_t> samples(info.output_width * components);
  for (uint8_t* to = plane.bytes.data(); info.output_scanline < info.output_height;) {
    JSAMPROW row = samples.data();
    jpeg_read_scanlines(&info, &row, 1);
    for (size_t x = 0; x < info.output_width; ++x, to += pixel_bytes) {
      for (int channel = 0; channel < 3; ++channel)
        to[channel] = channel_of({row + x * components, components}, channel);
    }
  }
  return {std::move(plane)};
}

bool is_small(const JBLOCK& block, const JQUANT_TBL& table) {
  // The first pass scales by 8 * sqrt(2), and the second adds two of its results.
  constexpr double kLargestNorm = 32767.0 / 16 - 1;
  double energy = 0;
  for (int index = 0; index < DCTSIZE2; ++index) {
    const double value = 1.0 * block[index] * table.quantval[index];
    energy += value * value;
  }
  return energy <= kLargestNorm * kLargestNorm;
}

}  // namespace

Reference decode_reference(FileView file, gpuscale_jpeg_pixels pixels) {
  Reference reference;
  TricklingSource source(file);
  Decompressor info;
  info.src = &source;
  info.client_data = &reference;
  info.err->emit_message = note_warning;
  try {
    jpeg_read_header(&info, TRUE);
    reference.planes = pixels == GPUSCALE_JPEG_PLANES
                           ? read_planes(info)
                           : read_rgb(info, pixels == GPUSCALE_JPEG_RGB24 ? 3 : 4);
    // Only what follows an arithmetic scan shows that a stray marker has ended it.
    while (info.arith_code != 0 && jpeg_input_complete(&info) == 0) jpeg_consume_input(&info);
    const auto is_unscanned = [](const jpeg_component_info& component) {
      return component.quant_table == nullptr;
    };
    reference.lacks_scans =
        (source.ran_out() && (info.progressive_mode != 0 || info.arith_code != 0)) ||
        std::any_of(info.comp_info, info.comp_info + info.num_components, is_unscanned);
  } catch (const LibjpegError& error) {
    reference.is_fractional = info.err->msg_code == JERR_FRACT_SAMPLE_NOTIMPL;
    if (!reference.is_fractional && reference.damage.empty()) reference.damage = error.what();
  }
  return reference;
}

bool has_defined_pixels(FileView file) try {
  TricklingSource source(file);
  Decompressor info;
  info.src = &source;
  jpeg_read_header(&info, TRUE);
  jvirt_barray_ptr* const arrays = jpeg_read_coefficients(&info);
  for (const jpeg_component_info& component : std::span(info.comp_info, info.num_components)) {
    if (component.quant_table == nullptr) return false;
    for (JDIMENSION y = 0; y < component.height_in_blocks; ++y) {
      JBLOCKROW row = *info.mem->access_virt_barray(info.common(),
                                                    arrays[component.component_index], y, 1, FALSE);
      for (JDIMENSION x = 0; x < component.width_in_blocks; ++x) {
        if (!is_small(row[x], *component.quant_table)) return false;
      }
    }
  }
  return true;
} catch (const LibjpegError&) {
  return false;
}

}  // namespace gpuscale::test
