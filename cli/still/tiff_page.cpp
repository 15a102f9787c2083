#include "still/tiff_page.hpp"

#include <algorithm>
#include <cstring>

#include "base/interrupt.hpp"
#include "base/layouts.hpp"

namespace gpuscale::cli {
namespace {

using Coding = TiffChannel::Coding;

// Whether a row of the file is a row of the frame.
bool are_as_stored(const std::vector<TiffChannel>& channels, const TiffSamples& samples) {
  return std::ssize(channels) == samples.count && !samples.is_float && !samples.is_signed &&
         samples.bits == 8 * samples.bytes_unpacked() &&
         std::ranges::all_of(channels, [](const TiffChannel& each) {
           return each.sample == each.channel && each.coding == Coding::kPlain &&
                  each.palette.empty();
         });
}

}  // namespace

TiffPage::TiffPage(TiffFile& tiff, const StillSource& source)
    : tiff_(tiff),
      source_(source),
      all_samples_(tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
      is_planar_(tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE &&
                 all_samples_ > 1) {
  photometric_ = tiff.field<uint16_t>(TIFFTAG_PHOTOMETRIC,
                                      all_samples_ >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  const auto compression = tiff.field<uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0)
    source.refuse("TIFF's compression " + std::to_string(compression));
  const auto format = tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT);
  samples_ = {tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE), is_planar_ ? 1 : all_samples_,
              format == SAMPLEFORMAT_IEEEFP, format == SAMPLEFORMAT_INT};
  choose_colours();
  if (colours_ == Colours::kByLibtiff) return;
  if (colours_ == Colours::kLab) samples_.is_signed = false;  // its standard says which are
  if (format > SAMPLEFORMAT_VOID) source.refuse("a TIFF of complex numbers");
  if (!samples_.can_unpack() ||
      (samples_.is_float && (colours_ == Colours::kCmyk || colours_ == Colours::kPalette)) ||
      (colours_ == Colours::kPalette && samples_.bits > 16))
    source.refuse(std::string(colours_ == Colours::kCmyk      ? "a CMYK"
                              : colours_ == Colours::kPalette ? "a palette"
                                                              : "a") +
                  " TIFF of " + std::to_string(samples_.bits) +
                  (samples_.is_float ? "-bit floats" : "-bit samples"));
  if (all_samples_ < colour_count()) source.fail("it has too few samples in a pixel");
  find_alpha();
}

void TiffPage::choose_colours() {
  const auto compression = tiff_.field<uint16_t>(TIFFTAG_COMPRESSION);
  switch (photometric_) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
      colours_ = Colours::kGrey;
      return;
    case PHOTOMETRIC_PALETTE:
      colours_ = Colours::kPalette;
      return;
    case PHOTOMETRIC_RGB:
      return;
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
      colours_ = Colours::kLab;
      return;
    case PHOTOMETRIC_SEPARATED:
      if (tiff_.field<uint16_t>(TIFFTAG_INKSET) != INKSET_CMYK)
        source_.refuse("a TIFF of other inks than CMYK");
      colours_ = Colours::kCmyk;
      return;
    case PHOTOMETRIC_YCBCR:
      if (compression == COMPRESSION_JPEG && !is_planar_ &&
          TIFFSetField(tiff_.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) != 0)
        return;
      colours_ = all_samples_ == 1 ? Colours::kGrey : Colours::kByLibtiff;
      return;
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV:
      colours_ = Colours::kByLibtiff;
      return;
    case PHOTOMETRIC_CFA:
      source_.refuse("a camera's raw file");
    default:
      source_.refuse("TIFF's colour space " + std::to_string(photometric_));
  }
}

// A channel that is listed, but not as alpha, is a saved selection, a spot colour or infrared.
void TiffPage::find_alpha() {
  uint16_t count = 0;
  const uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  for (int index = 0; index < count && !alpha_sample_; ++index) {
    const int sample = all_samples_ - count + index;
    const bool is_alpha =
        kinds[index] != EXTRASAMPLE_UNSPECIFIED || (count == 1 && tiff_.has_unlisted_samples());
    if (!is_alpha || sample < colour_count()) continue;
    alpha_sample_ = sample;
    is_premultiplied_ = kinds[index] == EXTRASAMPLE_ASSOCALPHA;
  }
}

int TiffPage::colour_count() const {
  return colours_ == Colours::kCmyk                                    ? 4
         : colours_ == Colours::kGrey || colours_ == Colours::kPalette ? 1
                                                                       : 3;
}

AVPixelFormat TiffPage::layout() const {
  const bool is_deep = samples_.bits > 8;
  if (colours_ == Colours::kByLibtiff) return AV_PIX_FMT_RGB0;
  if (colours_ == Colours::kCmyk) return is_deep ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGB0;
  if (samples_.is_float && colours_ != Colours::kLab)
    return has_alpha()                  ? AV_PIX_FMT_RGBAF32
           : colours_ == Colours::kGrey ? AV_PIX_FMT_GRAYF32
                                        : AV_PIX_FMT_RGBF32;
  if (colours_ == Colours::kGrey)
    return is_deep ? (has_alpha() ? AV_PIX_FMT_YA16 : AV_PIX_FMT_GRAY16)
                   : (has_alpha() ? AV_PIX_FMT_YA8 : AV_PIX_FMT_GRAY8);
  return is_deep ? (has_alpha() ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGB48)
                 : (has_alpha() ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24);
}

// Some old programs wrote 8-bit values into its 16.
std::vector<uint16_t> TiffPage::palette_of(int channel) const {
  std::array<const uint16_t*, 3> maps{};
  if (TIFFGetField(tiff_.get(), TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) == 0)
    source_.fail("its palette is missing");
  const size_t size = size_t{1} << samples_.bits;
  const bool has_bytes = std::ranges::all_of(
      maps, [&](const uint16_t* map) { return *std::max_element(map, map + size) < 256; });
  std::vector<uint16_t> codes(maps[channel], maps[channel] + size);
  for (uint16_t& code : codes)
    code = (has_bytes ? code * 257 : code) >> (samples_.bits > 8 ? 0 : 8);
  return codes;
}

std::vector<TiffChannel> TiffPage::channels_for(AVFrame& frame, AVFrame* alpha_of_inks) const {
  const int colours = colours_ == Colours::kCmyk ? 4 : is_grey(layout_of(frame)) ? 1 : 3;
  std::vector<TiffChannel> channels;
  for (int channel = 0; channel < colours; ++channel) {
    TiffChannel& each =
        channels.emplace_back(TiffChannel{colour_count() == 1 ? 0 : channel, &frame, channel});
    if (photometric_ == PHOTOMETRIC_MINISWHITE) each.coding = Coding::kInverted;
    if (photometric_ == PHOTOMETRIC_CIELAB && channel > 0) each.coding = Coding::kLabChroma;
    if (colours_ == Colours::kLab && samples_.is_float) {
      each.lowest = channel == 0 ? 0 : -128;
      each.highest = channel == 0 ? 100 : 127;
    }
    if (colours_ == Colours::kPalette) each.palette = palette_of(channel);
  }
  if (alpha_sample_)
    channels.push_back(colours == 4 ? TiffChannel{*alpha_sample_, alpha_of_inks, 0}
                                    : TiffChannel{*alpha_sample_, &frame, colours});
  // Only libvips writes Lab as floats or as signed words, and its alpha goes to 255 in both.
  if (alpha_sample_ && colours_ == Colours::kLab && samples_.bits > 8 &&
      tiff_.field<uint16_t>(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT)
    channels.back().highest = UINT8_MAX;
  return channels;
}

// A whole strip is decoded the fastest, but one that holds the picture would double its memory.
TiffPage::Blocks TiffPage::blocks_of(const AVFrame& frame) const {
  constexpr tmsize_t kLargestStrip = 32 << 20;
  constexpr tmsize_t kLargestTile = 1 << 30;
  TIFF* tiff = tiff_.get();
  Blocks blocks{frame.width, 1, 0, true};
  if (TIFFIsTiled(tiff) != 0) {
    const auto width = tiff_.field<uint32_t>(TIFFTAG_TILEWIDTH);
    const auto height = tiff_.field<uint32_t>(TIFFTAG_TILELENGTH);
    const bool is_far_beyond =
        uint64_t{width} * height > uint64_t{4} * frame.width * frame.height + (1 << 24);
    if (TIFFTileSize(tiff) <= 0 || TIFFTileSize(tiff) > kLargestTile || is_far_beyond)
      source_.fail("its tiles have no usable size");
    blocks = {static_cast<int>(width), static_cast<int>(height), TIFFTileRowSize(tiff), false};
  } else {
    blocks.row_bytes = TIFFScanlineSize(tiff);
    blocks.are_rows = TIFFStripSize(tiff) > kLargestStrip;
    if (!blocks.are_rows)
      blocks.height = static_cast<int>(
          std::clamp<uint32_t>(tiff_.field<uint32_t>(TIFFTAG_ROWSPERSTRIP), 1, frame.height));
  }
  if (blocks.row_bytes > kLargestTile ||
      8 * blocks.row_bytes < tmsize_t{blocks.width} * samples_.count * samples_.bits)
    source_.fail("its rows have no usable size");
  return blocks;
}

// libjpeg only warns of data that is missing.
bool TiffPage::went_well(bool result) {
  std::string error = tiff_.take_error();
  const std::string warning = tiff_.take_warning();
  if (error.empty() && (warning.starts_with("Premature") || warning.starts_with("Corrupt JPEG")))
    error = warning;
  if (result && error.empty()) {
    if (warning.starts_with("Line length")) source_.note_damage(warning);
    return true;
  }
  source_.end_early(error.empty() ? "a part of the picture is missing" : error);
  return result;
}

bool TiffPage::read_block(const Blocks& blocks, int x, int y, int plane,
                          std::vector<uint8_t>& bytes) {
  TIFF* tiff = tiff_.get();
  if (blocks.are_rows) return went_well(TIFFReadScanline(tiff, bytes.data(), y, plane) > 0);
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const uint32_t index =
      is_tiled ? TIFFComputeTile(tiff, x, y, 0, plane) : TIFFComputeStrip(tiff, y, plane);
  // A sparse map leaves out the tiles that have no data.
  if (is_tiled && TIFFGetStrileOffset(tiff, index) == 0 &&
      TIFFGetStrileByteCount(tiff, index) == 0 && tiff_.take_error().empty()) {
    std::ranges::fill(bytes, 0);
    return true;
  }
  return went_well((is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                       tiff, index, bytes.data(), std::ssize(bytes)) > 0);
}

void TiffPage::read(AVFrame& frame, AVFrame* alpha_of_inks) {
  tiff_.take_error();  // those of the directory, which were of tags that can be done without
  tiff_.take_warning();
  if (colours_ == Colours::kByLibtiff) return read_by_libtiff(frame);

  const std::vector<TiffChannel> channels = channels_for(frame, alpha_of_inks);
  const bool is_as_stored = are_as_stored(channels, samples_);
  const ptrdiff_t pixel_bytes = samples_.count * samples_.bits / 8;
  const Blocks blocks = blocks_of(frame);
  std::vector<uint8_t> bytes(blocks.row_bytes * blocks.height);
  const auto unpack = [&](int left, int top, int plane) {
    const int width = std::min(blocks.width, frame.width - left);
    for (int y = top; y < std::min(top + blocks.height, frame.height); ++y) {
      const uint8_t* row = &bytes[(y - top) * blocks.row_bytes];
      if (is_as_stored) {
        std::memcpy(frame.data[0] + ptrdiff_t{y} * frame.linesize[0] + left * pixel_bytes, row,
                    width * pixel_bytes);
        continue;
      }
      for (const TiffChannel& channel : channels) {
        if (!is_planar_ || channel.sample == plane)
          unpack_tiff_row(samples_, row, is_planar_ ? 0 : channel.sample, width, channel, left, y);
      }
    }
  };
  for (int plane = 0; plane <= (is_planar_ ? channels.back().sample : 0); ++plane) {
    for (int top = 0; top < frame.height; top += blocks.height) {
      throw_if_interrupted();
      for (int left = 0; left < frame.width; left += blocks.width) {
        if (read_block(blocks, left, top, plane, bytes)) unpack(left, top, plane);
      }
    }
  }
}

void TiffPage::read_by_libtiff(AVFrame& frame) {
  std::array<char, 1024> reason{};
  TIFFRGBAImage image{};
  if (TIFFRGBAImageBegin(&image, tiff_.get(), 1, reason.data()) == 0)
    source_.refuse(std::string("this kind of TIFF (") + reason.data() + ')');
  const Owned<TIFFRGBAImage, TIFFRGBAImageEnd> owner(&image);
  image.req_orientation = image.orientation;  // as it is stored
  std::vector<uint32_t> pixels(static_cast<size_t>(frame.width) * frame.height);
  went_well(TIFFRGBAImageGet(&image, pixels.data(), frame.width, frame.height) != 0);
  for (ptrdiff_t y = 0; y < frame.height; ++y)
    std::memcpy(frame.data[0] + y * frame.linesize[0], &pixels[y * frame.width],
                frame.width * sizeof(uint32_t));
}

}  // namespace gpuscale::cli
