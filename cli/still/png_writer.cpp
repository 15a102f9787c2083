#include <spng.h>

#include <cmath>
#include <cstdlib>
#include <cstring>

#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/png_chunks.hpp"
#include "still/still_writer.hpp"

namespace gpuscale::cli {
namespace {

void check(int error) {
  if (error != 0) throw AvError(std::string("cannot encode the PNG: ") + spng_strerror(error));
}

class PngWriter final : public StillWriter {
 public:
  explicit PngWriter(const StillSettings& settings) {
    constexpr double kMetresInAnInch = 0.0254;
    const std::map<std::string, int> filters = {
        {"none", SPNG_DISABLE_FILTERING},    {"sub", SPNG_FILTER_CHOICE_SUB},
        {"up", SPNG_FILTER_CHOICE_UP},       {"avg", SPNG_FILTER_CHOICE_AVG},
        {"paeth", SPNG_FILTER_CHOICE_PAETH}, {"mixed", SPNG_FILTER_CHOICE_ALL}};
    check(spng_set_option(png_.get(), SPNG_ENCODE_TO_BUFFER, 1));
    check(spng_set_option(png_.get(), SPNG_IMG_COMPRESSION_LEVEL,
                          static_cast<int>(settings.number("compression_level", 4, -1, 9))));
    check(spng_set_option(png_.get(), SPNG_FILTER_CHOICE,
                          settings.choice("pred", SPNG_FILTER_CHOICE_PAETH, filters)));
    pixels_a_metre_ = std::lround(
        settings.number("dpm", settings.number("dpi", 0, 0, 65536) / kMetresInAnInch, 0, 65536));
  }

  void add(const AVFrame& frame) override {
    constexpr std::array<uint8_t, 4> kTypes = {
        SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA, SPNG_COLOR_TYPE_TRUECOLOR,
        SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    const AVPixFmtDescriptor& layout =
        *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
    spng_ihdr start{static_cast<uint32_t>(frame.width),
                    static_cast<uint32_t>(frame.height),
                    static_cast<uint8_t>(layout.comp[0].depth),
                    kTypes.at(layout.nb_components - 1),
                    0,
                    0,
                    0};
    check(spng_set_ihdr(png_.get(), &start));
    describe(frame);
    add_metadata(frame);
    check(spng_encode_image(png_.get(), nullptr, 0, SPNG_FMT_PNG,
                            SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE));
    for (ptrdiff_t y = 0; y < frame.height; ++y) {
      const int result = spng_encode_row(png_.get(), frame.data[0] + y * frame.linesize[0],
                                         static_cast<size_t>(frame.width) * layout.comp[0].step);
      check(result == SPNG_EOI ? 0 : result);
    }
  }

  std::string finish() override {
    size_t size = 0;
    int error = 0;
    const Owned<void, std::free> bytes(spng_get_png_buffer(png_.get(), &size, &error));
    check(error);
    return {static_cast<const char*>(bytes.get()), size};
  }

 private:
  void describe(const AVFrame& frame) {
    chunks_ = png_chunks_for(frame);
    for (auto& [type, data] : chunks_) {
      spng_unknown_chunk& chunk = chunk_list_.emplace_back(
          spng_unknown_chunk{{}, data.size(), data.data(), SPNG_AFTER_IHDR});
      std::memcpy(chunk.type, type.data(), sizeof chunk.type);
    }
    if (!chunks_.empty())
      check(spng_set_unknown_chunks(png_.get(), chunk_list_.data(), chunk_list_.size()));

    profile_ = profile_for(frame);
    if (spng_iccp icc{"ICC profile", profile_.size(), profile_.data()}; !profile_.empty()) {
      check(spng_set_iccp(png_.get(), &icc));
    } else if (frame.color_trc == AVCOL_TRC_IEC61966_2_1 && !chunks_.contains("cICP")) {
      check(spng_set_srgb(png_.get(), 0));
    }
    if (spng_phys densities{pixels_a_metre_, pixels_a_metre_, 1}; pixels_a_metre_ != 0)
      check(spng_set_phys(png_.get(), &densities));
  }

  void add_metadata(const AVFrame& frame) {
    exif_ = exif_of(frame);
    xmp_ = xmp_of(frame);
    if (spng_exif exif{exif_.size(), exif_.data()}; !exif_.empty())
      check(spng_set_exif(png_.get(), &exif));
    text_ = {"XML:com.adobe.xmp", SPNG_ITXT,      xmp_.size(), xmp_.data(), 0, 0,
             nothing_.data(),     nothing_.data()};
    if (!xmp_.empty()) check(spng_set_text(png_.get(), &text_, 1));
  }

  uint32_t pixels_a_metre_ = 0;

  // libspng keeps pointers to these.
  PngChunks chunks_;
  std::vector<spng_unknown_chunk> chunk_list_;
  std::string profile_;
  std::string exif_;
  std::string xmp_;
  std::string nothing_;
  spng_text text_{};

  Owned<spng_ctx, spng_ctx_free> png_{allocated(spng_ctx_new(SPNG_CTX_ENCODER))};
};

}  // namespace

const StillType& png_type() {
  static const StillType type{
      "libspng",
      {AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA, AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64, AV_PIX_FMT_GRAY8,
       AV_PIX_FMT_YA8, AV_PIX_FMT_GRAY16, AV_PIX_FMT_YA16},
      {"compression_level", "pred", "dpi", "dpm", "lossless"},
      make_still_writer<PngWriter>};
  return type;
}

}  // namespace gpuscale::cli
