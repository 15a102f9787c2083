extern "C" {
#include "ffmpeg/tags.h"
}

#include <algorithm>

#include "base/layouts.hpp"
#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_reader.hpp"
#include "still/tiff_page.hpp"

namespace gpuscale::cli {
namespace {

// Five channels are more than a plan takes, so the inks become sRGB here.
template <class Sample>
Frame join_alpha(Frame inks, const AVFrame& alpha, bool is_premultiplied) {
  constexpr uint32_t kTop = std::numeric_limits<Sample>::max();
  const auto each_pixel = [&](const AVFrame& frame, const auto& step) {
    for (ptrdiff_t y = 0; y < frame.height; ++y) {
      auto* pixels = reinterpret_cast<Sample*>(frame.data[0] + y * frame.linesize[0]);
      const auto* alphas = reinterpret_cast<const Sample*>(alpha.data[0] + y * alpha.linesize[0]);
      for (ptrdiff_t x = 0; x < frame.width; ++x)
        step(std::span<Sample, 4>(pixels + 4 * x, 4), alphas[x]);
    }
  };
  if (is_premultiplied) {
    each_pixel(*inks, [](auto pixel, Sample share) {
      for (Sample& ink : pixel)
        ink = static_cast<Sample>(
            std::min<uint32_t>(ink * kTop / std::max<uint32_t>(share, 1), +kTop));
    });
  }
  Frame joined = make_frame(sizeof(Sample) == 1 ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGBA64, inks->width,
                            inks->height);
  gpuscale_image source = gpuscale_av_describe(inks.get());
  gpuscale_av_read_profile(&source, inks.get());
  const Options options{{"backend", "cpu"}, {"threads", "1"}};
  Device(options).convert(source, gpuscale_av_locate(inks.get()),
                          gpuscale_av_describe(joined.get()), gpuscale_av_locate(joined.get()),
                          options);
  each_pixel(*joined, [](auto pixel, Sample share) { pixel[3] = share; });
  return joined;
}

class TiffReader final : public StillReader {
 public:
  explicit TiffReader(StillSource source) : StillReader(std::move(source)), tiff_(source_.file) {
    if (tiff_.get() == nullptr) source_.fail(tiff_.take_error());
    header_.library = "libtiff";
  }

  [[nodiscard]] bool is_dng() const {
    const uint8_t* version = nullptr;
    return TIFFGetField(tiff_.get(), TIFFTAG_DNGVERSION, &version) != 0;
  }

  // Thumbnails, masks and the levels of a pyramid are no pages. A raw file has only those here.
  void list_pages() {
    constexpr size_t kMostPages = 65535;
    std::array<char, 2> canon_mark{};
    const bool is_canon_raw =
        source_.file.read_at(8, canon_mark) == 2 && canon_mark == std::array{'C', 'R'};
    for (size_t seen = 1;; ++seen) {
      if ((tiff_.field<uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) ==
          0)
        add_page();
      tiff_.take_error();
      if (TIFFLastDirectory(tiff_.get()) != 0) break;
      if (seen == kMostPages) source_.refuse("a TIFF of more than 65535 pages");
      if (TIFFReadDirectory(tiff_.get()) != 0) continue;
      const std::string cause = tiff_.take_error();
      // With no error, the list of pages goes round in a circle.
      if (!cause.empty()) source_.end_early("a page cannot be read (" + cause + ')');
      break;
    }
    if (offsets_.empty() || is_canon_raw) source_.refuse("a camera's raw file");
    header_.pages = static_cast<int>(offsets_.size());
  }

  Frame read(FramePool& pool, int /*threads*/) override {
    if (TIFFSetSubDirectory(tiff_.get(), offsets_.at(next_++)) == 0)
      source_.fail(tiff_.take_error());
    TiffPage page(tiff_, source_);
    Frame frame = new_frame(pool, page.layout(), tiff_.field<uint32_t>(TIFFTAG_IMAGEWIDTH),
                            tiff_.field<uint32_t>(TIFFTAG_IMAGELENGTH));
    if (page.colours() == TiffPage::Colours::kCmyk) {
      frame = read_inks(page, pool, std::move(frame));
    } else {
      page.read(*frame, nullptr);
      describe_colours(page, *frame);
    }
    attach_orientation(*frame, tiff_.field<uint16_t>(TIFFTAG_ORIENTATION));
    attach_densities(*frame, tiff_.field<float>(TIFFTAG_XRESOLUTION),
                     tiff_.field<float>(TIFFTAG_YRESOLUTION));
    attach_metadata(*frame);
    return frame;
  }

 private:
  void add_page() {
    if (offsets_.empty()) {
      const TiffPage page(tiff_, source_);
      const bool has_only_inks = page.layout() == AV_PIX_FMT_RGBA64 && !page.has_alpha();
      header_.layout = has_only_inks                                          ? AV_PIX_FMT_RGB48
                       : page.has_alpha() && page.layout() == AV_PIX_FMT_RGB0 ? AV_PIX_FMT_RGBA
                                                                              : page.layout();
    }
    offsets_.push_back(TIFFCurrentDirOffset(tiff_.get()));
    set_size(tiff_.field<uint32_t>(TIFFTAG_IMAGEWIDTH), tiff_.field<uint32_t>(TIFFTAG_IMAGELENGTH));
  }

  Frame read_inks(TiffPage& page, FramePool& pool, Frame frame) {
    const bool is_deep = frame->format == AV_PIX_FMT_RGBA64;
    const Frame alpha = page.has_alpha()
                            ? new_frame(pool, is_deep ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GRAY8,
                                        frame->width, frame->height)
                            : nullptr;
    page.read(*frame, alpha.get());
    attach_ink_profile(*frame, tiff_.bytes(TIFFTAG_ICCPROFILE));
    if (!alpha) return frame;
    return (is_deep ? join_alpha<uint16_t> : join_alpha<uint8_t>)(std::move(frame), *alpha,
                                                                  page.is_premultiplied());
  }

  void describe_colours(const TiffPage& page, AVFrame& frame) const {
    if (page.colours() == TiffPage::Colours::kLab) return attach_lab_profile(frame);
    if (page.is_premultiplied()) frame.alpha_mode = AVALPHA_MODE_PREMULTIPLIED;
    const std::string_view profile = tiff_.bytes(TIFFTAG_ICCPROFILE);
    attach_profile(frame, profile);
    if (profile.empty() && has_flag(layout_of(frame), AV_PIX_FMT_FLAG_FLOAT))
      frame.color_trc = AVCOL_TRC_LINEAR;
  }

  // Exiv2 reads only the first page, and no BigTIFF.
  void attach_metadata(AVFrame& frame) {
    std::map<std::string, std::string> texts;
    for (const auto& [tag, keyword] : {std::pair{TIFFTAG_IMAGEDESCRIPTION, "Description"},
                                       {TIFFTAG_ARTIST, "Author"},
                                       {TIFFTAG_COPYRIGHT, "Copyright"},
                                       {TIFFTAG_DATETIME, "Creation Time"}}) {
      if (const char* text = tiff_.field<const char*>(tag)) texts[keyword] = text;
    }
    const bool has_more = tiff_.field<uint64_t>(TIFFTAG_EXIFIFD) != 0 ||
                          tiff_.field<uint64_t>(TIFFTAG_GPSIFD) != 0 ||
                          tiff_.field<const char*>(TIFFTAG_MAKE) != nullptr ||
                          !tiff_.bytes(TIFFTAG_RICHTIFFIPTC).empty();
    if (next_ == 1 && (has_more || !texts.empty()) &&
        attach_metadata_of_file(frame, source_.file.mapped()))
      return;
    attach_xmp(frame, tiff_.bytes(TIFFTAG_XMLPACKET));
    if (!texts.empty()) attach_texts(frame, texts);
  }

  TiffFile tiff_;
  std::vector<uint64_t> offsets_;
  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<StillReader> open_tiff(StillSource source) {
  auto reader = std::make_unique<TiffReader>(std::move(source));
  if (reader->is_dng()) return nullptr;
  reader->list_pages();
  return reader;
}

}  // namespace gpuscale::cli
