#pragma once

#include <optional>
#include <vector>

#include "still/still_reader.hpp"
#include "still/tiff_file.hpp"
#include "still/tiff_samples.hpp"

namespace gpuscale::cli {

// The pixels of the directory that a file is at.
class TiffPage {
 public:
  enum class Colours { kGrey, kPalette, kRgb, kLab, kCmyk, kByLibtiff };

  // Both must outlive it. Throws for a kind of picture that cannot be read.
  TiffPage(TiffFile& tiff, const StillSource& source);

  [[nodiscard]] Colours colours() const { return colours_; }
  [[nodiscard]] bool has_alpha() const { return alpha_sample_.has_value(); }
  [[nodiscard]] bool is_premultiplied() const { return is_premultiplied_; }
  [[nodiscard]] AVPixelFormat layout() const;

  // CMYK fills the frame, so its alpha goes into a grey one.
  void read(AVFrame& frame, AVFrame* alpha_of_inks);

 private:
  struct Blocks {
    int width;
    int height;
    tmsize_t row_bytes;
    bool are_rows;
  };

  void choose_colours();
  void find_alpha();
  [[nodiscard]] int colour_count() const;
  [[nodiscard]] std::vector<uint16_t> palette_of(int channel) const;
  [[nodiscard]] std::vector<TiffChannel> channels_for(AVFrame& frame, AVFrame* alpha_of_inks) const;
  [[nodiscard]] Blocks blocks_of(const AVFrame& frame) const;
  bool read_block(const Blocks& blocks, int x, int y, int plane, std::vector<uint8_t>& bytes);
  void read_by_libtiff(AVFrame& frame);
  bool went_well(bool result);

  TiffFile& tiff_;
  const StillSource& source_;
  int photometric_;
  int all_samples_;
  bool is_planar_;
  TiffSamples samples_;
  Colours colours_ = Colours::kRgb;
  std::optional<int> alpha_sample_;
  bool is_premultiplied_ = false;
};

}  // namespace gpuscale::cli
