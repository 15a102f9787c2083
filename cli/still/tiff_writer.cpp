#include <algorithm>
#include <optional>

#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_writer.hpp"
#include "still/tiff_file.hpp"

namespace gpuscale::cli {
namespace {

class TiffWriter final : public StillWriter {
 public:
  explicit TiffWriter(const StillSettings& settings)
      : compression_(settings.choice("compression_algo", COMPRESSION_PACKBITS,
                                     {{"raw", COMPRESSION_NONE},
                                      {"packbits", COMPRESSION_PACKBITS},
                                      {"lzw", COMPRESSION_LZW},
                                      {"deflate", COMPRESSION_ADOBE_DEFLATE},
                                      {"zstd", COMPRESSION_ZSTD}})),
        dots_an_inch_(settings.number("dpi", 72, 1, 65536)),
        has_pages_(settings.has_many_frames) {
    check(tiff_.get() != nullptr);
  }

  void add(const AVFrame& frame) override {
    describe(frame);
    const size_t row_bytes = TIFFScanlineSize(tiff_.get());
    std::vector<uint8_t> row(row_bytes);  // a predictor changes it
    for (int y = 0; y < frame.height; ++y) {
      std::copy_n(frame.data[0] + ptrdiff_t{y} * frame.linesize[0], row_bytes, row.data());
      check(TIFFWriteScanline(tiff_.get(), row.data(), y, 0) > 0);
    }
    check(TIFFWriteDirectory(tiff_.get()) != 0);
    if (!has_pages_) bytes_ = with_metadata(std::move(bytes_), frame);
  }

  std::string finish() override { return std::move(bytes_); }

 private:
  void check(bool went_well) {
    if (!went_well) throw AvError("cannot encode the TIFF: " + tiff_.take_error());
  }

  template <class... Values>
  void set(uint32_t tag, Values... values) {
    check(TIFFSetField(tiff_.get(), tag, values...) != 0);
  }

  void set_bytes(uint32_t tag, std::string_view bytes) {
    if (!bytes.empty()) set(tag, static_cast<uint32_t>(bytes.size()), bytes.data());
  }

  void describe(const AVFrame& frame) {
    constexpr int kRowsInAStrip = 64;
    const AVPixFmtDescriptor& layout =
        *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
    set(TIFFTAG_IMAGEWIDTH, frame.width);
    set(TIFFTAG_IMAGELENGTH, frame.height);
    set(TIFFTAG_BITSPERSAMPLE, layout.comp[0].depth);
    set(TIFFTAG_SAMPLESPERPIXEL, layout.nb_components);
    set(TIFFTAG_PHOTOMETRIC, layout.nb_components < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    if (const uint16_t alpha = EXTRASAMPLE_UNASSALPHA; layout.nb_components % 2 == 0)
      set(TIFFTAG_EXTRASAMPLES, 1, &alpha);
    set(TIFFTAG_COMPRESSION, compression_);
    if (compression_ != COMPRESSION_NONE && compression_ != COMPRESSION_PACKBITS)
      set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    set(TIFFTAG_ROWSPERSTRIP, kRowsInAStrip);
    set(TIFFTAG_ORIENTATION, orientation_of(frame));
    set(TIFFTAG_XRESOLUTION, dots_an_inch_);
    set(TIFFTAG_YRESOLUTION, dots_an_inch_);
    set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    if (has_pages_) set(TIFFTAG_SUBFILETYPE, FILETYPE_PAGE);
    set_bytes(TIFFTAG_ICCPROFILE, profile_for(frame));
    set_bytes(TIFFTAG_XMLPACKET, has_pages_ ? all_as_xmp(frame) : std::string(xmp_of(frame)));
  }

  int compression_;
  double dots_an_inch_;
  bool has_pages_;
  std::string bytes_;
  TiffFile tiff_{bytes_};
};

}  // namespace

const StillType& tiff_type() {
  static const StillType type{"libtiff",
                              png_type().layouts,
                              {"compression_algo", "dpi", "lossless"},
                              make_still_writer<TiffWriter>};
  return type;
}

}  // namespace gpuscale::cli
