#include "jpeg/libjpeg.hpp"

#include <numeric>

#include "jpeg/colour_work.hpp"
#include "jpeg/libjpeg_reader.hpp"
#include "jpeg/steps/colour.hpp"

namespace gs::jpeg {
namespace {

// A compressor starts out with them.
class StandardTables {
 public:
  StandardTables() {
    jpeg_compress_struct info{};
    jpeg_error_mgr errors{};
    std::jmp_buf escape;
    info.err = jpeg_std_error(&errors);
    info.client_data = &escape;
    errors.error_exit = [](j_common_ptr failed) {
      jpeg_destroy(failed);
      std::longjmp(*static_cast<std::jmp_buf*>(failed->client_data), 1);
    };
    if (setjmp(escape) != 0) throw std::bad_alloc();
    jpeg_create_compress(&info);
    info.in_color_space = JCS_RGB;
    jpeg_set_defaults(&info);
    for (int slot = 0; slot < 2; ++slot) {
      dc_[slot] = *info.dc_huff_tbl_ptrs[slot];
      ac_[slot] = *info.ac_huff_tbl_ptrs[slot];
    }
    jpeg_destroy_compress(&info);
  }

  TablePair pair(int slot) const { return {view(dc_[slot]), view(ac_[slot])}; }

 private:
  static HuffmanTable view(const JHUFF_TBL& table) {
    const Bytes counts = Bytes(table.bits).subspan(1);
    return {counts, Bytes(table.huffval).first(std::accumulate(counts.begin(), counts.end(), 0))};
  }

  JHUFF_TBL dc_[2] = {};
  JHUFF_TBL ac_[2] = {};
};

void start(LibjpegReader& reader) {
  reader.call([](j_decompress_ptr info) { jpeg_start_decompress(info); });
}

void read_rgb(LibjpegReader& reader, const Job& job, const PlaneView& output) {
  reader.call([&](j_decompress_ptr info) {
    info->out_color_space = job.pixels == GPUSCALE_JPEG_RGB24 ? JCS_EXT_RGB : JCS_EXT_RGBA;
  });
  start(reader);
  reader.call([&](j_decompress_ptr info) {
    while (info->output_scanline < info->output_height) {
      JSAMPROW row = output.row(static_cast<int>(info->output_scanline));
      jpeg_read_scanlines(info, &row, 1);
    }
  });
}

// One row of MCUs of a component, in whole blocks as libjpeg writes them.
struct Band {
  std::vector<uint8_t> samples;
  std::vector<JSAMPROW> rows;

  explicit Band(const Component& component) : rows(size_t{kBlockSide} * component.down) {
    const size_t pitch = round_up(component.width, kBlockSide);
    samples.resize(pitch * rows.size());
    for (size_t row = 0; row < rows.size(); ++row) rows[row] = &samples[row * pitch];
  }
};

void read_planes(LibjpegReader& reader, const Header& header, const Frame& output) {
  std::vector<Band> bands(header.components.begin(), header.components.end());
  JSAMPARRAY planes[kMaxPlanes] = {};
  std::ranges::transform(bands, planes, [](Band& band) { return band.rows.data(); });
  reader.call([](j_decompress_ptr info) { info->raw_data_out = TRUE; });
  start(reader);

  const int band_height = header.most_down * kBlockSide;
  for (int band = 0; band < ceil_div(header.height, band_height); ++band) {
    reader.call([&](j_decompress_ptr info) { jpeg_read_raw_data(info, planes, band_height); });
    for (size_t index = 0; index < bands.size(); ++index) {
      const Component& component = header.components[index];
      int y = band * component.down * kBlockSide;
      for (const uint8_t* row : bands[index].rows) {
        if (y < component.height) std::copy_n(row, component.width, output.planes[index].row(y++));
      }
    }
  }
}

// libjpeg makes no RGB from four components, nor where a sampling factor does not divide the
// largest.
bool libjpeg_makes_rgb(const Header& header) {
  return header.components.size() < 4 &&
         std::ranges::all_of(header.components, [&](const Component& component) {
           return header.most_across % component.across == 0 &&
                  header.most_down % component.down == 0;
         });
}

void read_rgb_by_planes(LibjpegReader& reader, const Job& job, const PlaneView& output) {
  std::vector<uint8_t> memory[kMaxPlanes];
  Frame planes;
  for (size_t index = 0; index < job.header.components.size(); ++index) {
    const Component& component = job.header.components[index];
    const size_t pitch = round_up(component.width, kRunPixels);
    memory[index].resize(pitch * component.height);
    planes.planes[index] = {memory[index].data(), static_cast<ptrdiff_t>(pitch)};
  }
  read_planes(reader, job.header, planes);
  const ColourWork picture = make_colour_work(job, planes, output);
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; x += kRunPixels) make_pixels(picture, x, y);
  }
}

void read_pixels(LibjpegReader& reader, const Job& job, const Frame& output) {
  reader.read_header(job.header);
  if (job.pixels == GPUSCALE_JPEG_PLANES) {
    read_planes(reader, job.header, output);
  } else if (libjpeg_makes_rgb(job.header)) {
    read_rgb(reader, job, output.planes[0]);
  } else {
    read_rgb_by_planes(reader, job, output.planes[0]);
  }
  reader.check_is_whole();
}

// libjpeg smooths a progressive picture unless it has these first coefficients in full.
bool has_low_frequencies(const jpeg_decompress_struct& info) {
  constexpr int kSmoothed = 10;
  return info.progressive_mode == 0 ||
         std::all_of(info.coef_bits, info.coef_bits + info.num_components, [](const int* missing) {
           return std::count(missing + 1, missing + kSmoothed, 0) == kSmoothed - 1;
         });
}

}  // namespace

TablePair standard_tables(int slot) {
  static const StandardTables tables;
  return tables.pair(slot);
}

void decode_with_libjpeg(Job& job, const Frame& output, bool lenient) {
  LibjpegReader reader(job.file, lenient);
  try {
    read_pixels(reader, job, output);
    job.message = reader.damage();
  } catch (const Error& error) {
    // libjpeg cannot go on after an error between scans, so the earlier ones are read anew.
    if (!lenient || error.status() != GPUSCALE_ERROR_DAMAGED || reader.sound_part().empty()) throw;
    LibjpegReader shorter(reader.sound_part(), lenient);
    read_pixels(shorter, job, output);
    job.message = error.what();
  }
}

bool read_coefficients(const Job& job, std::span<const ComponentCoefficients> components) {
  LibjpegReader reader(job.file, false);
  reader.read_header(job.header);
  jvirt_barray_ptr* arrays = nullptr;
  reader.call([&](j_decompress_ptr info) { arrays = jpeg_read_coefficients(info); });
  reader.check_is_whole();
  if (!has_low_frequencies(reader.info())) return false;

  reader.call([&](j_decompress_ptr info) {
    for (size_t index = 0; index < components.size(); ++index) {
      const jpeg_component_info& component = info->comp_info[index];
      std::ranges::copy(component.quant_table->quantval, components[index].quantiser);
      const size_t row_values = size_t{component.width_in_blocks} * kBlockSamples;
      for (JDIMENSION row = 0; row < component.height_in_blocks; ++row) {
        JBLOCKARRAY blocks = info->mem->access_virt_barray(reinterpret_cast<j_common_ptr>(info),
                                                           arrays[index], row, 1, FALSE);
        std::memcpy(components[index].blocks + row * row_values, blocks[0],
                    row_values * sizeof(JCOEF));
      }
    }
  });
  return true;
}

}  // namespace gs::jpeg
