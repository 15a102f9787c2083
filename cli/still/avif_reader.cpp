#include <avif/avif.h>

#include <cmath>

#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/planes.hpp"
#include "still/still_reader.hpp"

namespace gpuscale::cli {
namespace {

std::string_view text_of(const avifRWData& data) { return cli::text_of(data.data, data.size); }

// It is turned anticlockwise, and then mirrored.
int orientation_of(const avifImage& image) {
  constexpr int kByMirrorAndTurn[3][4] = {{1, 8, 3, 6}, {4, 5, 2, 7}, {2, 7, 4, 5}};
#if AVIF_VERSION_MAJOR >= 1
  const int mode = image.imir.axis;
#else
  const int mode = image.imir.mode;
#endif
  const int turns = (image.transformFlags & AVIF_TRANSFORM_IROT) != 0 ? image.irot.angle % 4 : 0;
  return kByMirrorAndTurn[(image.transformFlags & AVIF_TRANSFORM_IMIR) != 0 ? 1 + mode % 2 : 0]
                         [turns];
}

void apply_clean_aperture(const avifImage& image, AVFrame& frame) {
  avifCropRect crop{};
  avifDiagnostics ignored{};
  if ((image.transformFlags & AVIF_TRANSFORM_CLAP) == 0 ||
      avifCropRectConvertCleanApertureBox(&crop, &image.clap, image.width, image.height,
                                          AVIF_PIXEL_FORMAT_YUV444, &ignored) == 0)
    return;
  frame.crop_left = crop.x;
  frame.crop_top = crop.y;
  frame.crop_right = image.width - crop.x - crop.width;
  frame.crop_bottom = image.height - crop.y - crop.height;
}

DecodedPlanes planes_of(const avifImage& image) {
  avifPixelFormatInfo info{};
  avifGetPixelFormatInfo(image.yuvFormat, &info);
  const auto depth = static_cast<int>(image.depth);
  DecodedPlanes decoded{image.matrixCoefficients == AVIF_MATRIX_COEFFICIENTS_IDENTITY &&
                            image.yuvFormat == AVIF_PIXEL_FORMAT_YUV444,
                        info.chromaShiftX, info.chromaShiftY};
  for (int index = 0; index < (info.monochrome != 0 ? 1 : 3); ++index)
    decoded.planes[index] = {image.yuvPlanes[index], image.yuvRowBytes[index], depth};
  decoded.planes[3] = {image.alphaPlane, image.alphaRowBytes, depth};
  return decoded;
}

class AvifReader final : public StillReader {
 public:
  explicit AvifReader(StillSource source)
      : StillReader(std::move(source)), decoder_(allocated(avifDecoderCreate())) {
    decoder_->strictFlags =
        AVIF_STRICT_DISABLED;  // older writers leave out boxes that nobody needs
    decoder_->imageDimensionLimit = 0;
    const auto bytes = bytes_of(source_.file.contents());
    check(avifDecoderSetIOMemory(decoder_.get(), bytes.data(), bytes.size()));
    check(avifDecoderParse(decoder_.get()));
    check_boxes_are_filled();
    const avifImage& image = *decoder_->image;
    header_.library = "libavif";
    set_size(image.width, image.height);
    const bool has_alpha = decoder_->alphaPresent != 0;
    header_.layout = image.depth > 8 ? (has_alpha ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGB48)
                                     : (has_alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24);
    if (decoder_->imageCount > 1) read_delays();
  }

  Frame read(FramePool& pool, int threads) override {
    decoder_->maxThreads = threads;
    check(avifDecoderNextImage(decoder_.get()));
    const avifImage& image = *decoder_->image;
    const DecodedPlanes decoded = planes_of(image);
    if (image.matrixCoefficients == AVIF_MATRIX_COEFFICIENTS_YCGCO)
      source_.refuse("an AVIF in YCgCo");
    if (decoded.is_rgb && image.yuvRange != AVIF_RANGE_FULL)
      source_.refuse("an AVIF of RGB in limited range");
    Frame frame = new_frame(pool, decoded.layout(), image.width, image.height);
    frame->color_range = image.yuvRange == AVIF_RANGE_FULL ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    decoded.copy_to(*frame);
    describe(image, *frame);
    return frame;
  }

 private:
  void check(avifResult result) const {
    if (result == AVIF_RESULT_OK) return;
    if (result == AVIF_RESULT_OUT_OF_MEMORY) throw std::bad_alloc();
    const std::string detail = decoder_->diag.error;
    if (detail.find("too large") != std::string::npos)
      source_.refuse("an AVIF of more than 2^28 pixels");
    const std::string cause =
        avifResultToString(result) + (detail.empty() ? "" : " (" + detail + ')');
    if (result == AVIF_RESULT_NOT_IMPLEMENTED)
      source_.refuse("a feature of this AVIF, " + detail + ',');
    source_.fail(cause);
  }

  void read_delays() {
    int64_t shown_until = 0;
    for (int index = 0; index < decoder_->imageCount; ++index) {
      avifImageTiming timing{};
      check(avifDecoderNthImageTiming(decoder_.get(), index, &timing));
      const int64_t end = std::llround(std::min(1000 * (timing.pts + timing.duration), 1e12));
      header_.delays.push_back(end - std::exchange(shown_until, end));
    }
#if AVIF_VERSION_MAJOR >= 1
    header_.play_count = std::max(decoder_->repetitionCount + 1, 0);
#endif
  }

  static void describe(const avifImage& image, AVFrame& frame) {
    frame.chroma_location = image.yuvChromaSamplePosition == AVIF_CHROMA_SAMPLE_POSITION_VERTICAL
                                ? AVCHROMA_LOC_LEFT
                            : image.yuvChromaSamplePosition == AVIF_CHROMA_SAMPLE_POSITION_COLOCATED
                                ? AVCHROMA_LOC_TOPLEFT
                                : AVCHROMA_LOC_CENTER;
    if (image.alphaPlane != nullptr && image.alphaPremultiplied != 0)
      frame.alpha_mode = AVALPHA_MODE_PREMULTIPLIED;
    attach_matrix(frame, image.matrixCoefficients);
    attach_colours(frame, image.colorPrimaries, image.transferCharacteristics, text_of(image.icc));
    if ((image.transformFlags & AVIF_TRANSFORM_PASP) != 0)
      attach_densities(frame, image.pasp.vSpacing, image.pasp.hSpacing);
    apply_clean_aperture(image, frame);
    attach_orientation(frame, orientation_of(image));
    attach_exif(frame, text_of(image.exif));
    attach_xmp(frame, text_of(image.xmp));
  }

  Owned<avifDecoder, avifDecoderDestroy> decoder_;
};

}  // namespace

std::unique_ptr<StillReader> open_avif(StillSource source) {
#if AVIF_VERSION < 1010000
  // These versions take a grid's tiles in the order of their numbers, and miss their own alphas.
  const std::string_view file = source.file.contents();
  if (file.substr(0, file.find("mdat")).find(std::string_view("\0\0grid", 6)) !=
      std::string_view::npos)
    return open_heif(std::move(source));
#endif
  return std::make_unique<AvifReader>(std::move(source));
}

}  // namespace gpuscale::cli
