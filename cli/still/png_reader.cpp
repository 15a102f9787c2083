#include <spng.h>

#include <algorithm>

#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/png_chunks.hpp"
#include "still/still_reader.hpp"

namespace gpuscale::cli {
namespace {

bool is_animated(std::string_view file) {
  return file.substr(0, file.find("IDAT")).find("acTL") != std::string_view::npos;
}

std::string utf8_of(std::string_view latin1) {
  std::string text;
  for (const unsigned char code : latin1) {
    if (code >= 0x80) text += static_cast<char>(0xc0 | code >> 6);
    text += static_cast<char>(code >= 0x80 ? 0x80 | (code & 0x3f) : code);
  }
  return text;
}

// All that one of libspng's lists holds.
template <class Item>
std::vector<Item> list(spng_ctx* png, int (*get)(spng_ctx*, Item*, uint32_t*)) {
  uint32_t count = 0;
  if (get(png, nullptr, &count) != 0) return {};
  std::vector<Item> items(count);
  return get(png, items.data(), &count) == 0 ? items : std::vector<Item>();
}

class PngReader final : public StillReader {
 public:
  explicit PngReader(StillSource source) : StillReader(std::move(source)) {
    constexpr size_t kMostChunkBytes = 64 << 20;
    const std::string_view file = source_.file.contents();
    check(spng_set_png_buffer(png_.get(), file.data(), file.size()));
    check(spng_set_chunk_limits(png_.get(), kMostChunkBytes, kMostChunkBytes));
    check(spng_set_option(png_.get(), SPNG_KEEP_UNKNOWN_CHUNKS, 1));
    spng_ihdr start{};
    check(spng_get_ihdr(png_.get(), &start));
    header_.library = "libspng";
    set_size(start.width, start.height);
    choose_layout(start);
  }

  Frame read(FramePool& pool, int /*threads*/) override {
    Frame frame = new_frame(pool, header_.layout, header_.width, header_.height);
    check(spng_decode_image(png_.get(), nullptr, 0, format_,
                            SPNG_DECODE_PROGRESSIVE | SPNG_DECODE_TRNS));
    describe(*frame);
    int error = 0;
    for (spng_row_info row{}; error == 0 && (error = spng_get_row_info(png_.get(), &row)) == 0;)
      error =
          spng_decode_row(png_.get(), frame->data[0] + ptrdiff_t{frame->linesize[0]} * row.row_num,
                          frame->linesize[0]);
    if (error != SPNG_EOI) {
      source_.end_early(spng_strerror(error));
    } else if (spng_decode_chunks(png_.get()) != 0 &&
               source_.file.contents().rfind("IEND") == std::string_view::npos) {
      source_.end_early("the mark of its end is missing");
    }
    attach_metadata(*frame);
    return frame;
  }

 private:
  void check(int error) const {
    if (error == SPNG_EMEM) throw std::bad_alloc();
    if (error != 0) source_.fail(spng_strerror(error));
  }

  void choose_layout(const spng_ihdr& start) {
    spng_trns key{};
    const bool has_key = spng_get_trns(png_.get(), &key) == 0;
    const bool is_deep = start.bit_depth == 16;
    const auto choose = [&](AVPixelFormat layout, spng_format format) {
      header_.layout = layout;
      format_ = format;
    };
    if (start.color_type == SPNG_COLOR_TYPE_GRAYSCALE_ALPHA)
      return choose(is_deep ? AV_PIX_FMT_YA16 : AV_PIX_FMT_YA8, SPNG_FMT_PNG);
    if (start.color_type == SPNG_COLOR_TYPE_GRAYSCALE) {
      if (has_key)
        return is_deep ? choose(AV_PIX_FMT_YA16, SPNG_FMT_GA16)
                       : choose(AV_PIX_FMT_YA8, SPNG_FMT_GA8);
      return is_deep ? choose(AV_PIX_FMT_GRAY16, SPNG_FMT_PNG)
                     : choose(AV_PIX_FMT_GRAY8, SPNG_FMT_G8);
    }
    if (has_key || start.color_type == SPNG_COLOR_TYPE_TRUECOLOR_ALPHA)
      return is_deep ? choose(AV_PIX_FMT_RGBA64, SPNG_FMT_RGBA16)
                     : choose(AV_PIX_FMT_RGBA, SPNG_FMT_RGBA8);
    is_deep ? choose(AV_PIX_FMT_RGB48, SPNG_FMT_PNG) : choose(AV_PIX_FMT_RGB24, SPNG_FMT_RGB8);
  }

  // The first of cICP, iCCP, sRGB, and gAMA with cHRM counts.
  void describe(AVFrame& frame) const {
    spng_ctx* png = png_.get();
    if (spng_phys densities{}; spng_get_phys(png, &densities) == 0)
      attach_densities(frame, densities.ppu_x, densities.ppu_y);
    PngChunks chunks;
    for (const spng_unknown_chunk& chunk : list(png, spng_get_unknown_chunks))
      chunks.emplace(text_of(chunk.type, sizeof chunk.type), text_of(chunk.data, chunk.length));
    if (attach_png_chunks(frame, chunks)) return;
    if (spng_iccp icc{}; spng_get_iccp(png, &icc) == 0)
      return attach_profile(frame, {icc.profile, icc.profile_len});
    if (uint8_t intent = 0; spng_get_srgb(png, &intent) == 0)
      return attach_colours(frame, AVCOL_PRI_BT709, 0, "");

    std::optional<double> gamma;
    std::optional<Chromaticities> primaries;
    if (double value = 0; spng_get_gama(png, &value) == 0) gamma = value;
    if (spng_chrm xy{}; spng_get_chrm(png, &xy) == 0)
      primaries = {xy.white_point_x, xy.white_point_y, xy.red_x,  xy.red_y,
                   xy.green_x,       xy.green_y,       xy.blue_x, xy.blue_y};
    attach_gamma(frame, gamma, primaries);
  }

  void attach_metadata(AVFrame& frame) {
    std::map<std::string, std::string> texts;
    for (const spng_text& text : list(png_.get(), spng_get_text))
      texts[text.keyword] = text.type == SPNG_ITXT ? text.text : utf8_of(text.text);
    // ImageMagick and GIMP spell it out in hexadecimal.
    if (std::ranges::any_of(
            texts, [](const auto& text) { return text.first.starts_with("Raw profile type"); }))
      attach_metadata_of_file(frame, source_.file.contents());
    if (spng_exif exif{}; spng_get_exif(png_.get(), &exif) == 0)
      attach_exif(frame, {exif.data, exif.length});
    if (const auto xmp = texts.find("XML:com.adobe.xmp"); xmp != texts.end())
      attach_xmp(frame, xmp->second);
    if (!texts.empty()) attach_texts(frame, texts);
    attach_orientation(frame, exif_orientation_of(frame));
  }

  Owned<spng_ctx, spng_ctx_free> png_{allocated(spng_ctx_new(0))};
  spng_format format_ = SPNG_FMT_PNG;
};

}  // namespace

std::unique_ptr<StillReader> open_png(StillSource source) {
  if (is_animated(source.file.contents())) return nullptr;
  return std::make_unique<PngReader>(std::move(source));
}

}  // namespace gpuscale::cli
