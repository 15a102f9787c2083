extern "C" {
#include <libavutil/cpu.h>
}

#include <avif/avif.h>

#include <algorithm>
#include <gpuscale/gpuscale.hpp>

#include "base/layouts.hpp"
#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_file.hpp"
#include "still/still_writer.hpp"

namespace gpuscale::cli {
namespace {

using Image = Owned<avifImage, avifImageDestroy>;

// It refers to the frame's planes.
Image image_of(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(layout_of(frame));
  const avifPixelFormat chroma = layout.nb_components == 1   ? AVIF_PIXEL_FORMAT_YUV400
                                 : layout.log2_chroma_w == 0 ? AVIF_PIXEL_FORMAT_YUV444
                                 : layout.log2_chroma_h == 0 ? AVIF_PIXEL_FORMAT_YUV422
                                                             : AVIF_PIXEL_FORMAT_YUV420;
  Image image(allocated(avifImageCreate(frame.width, frame.height, layout.comp[0].depth, chroma)));
  std::copy_n(frame.data, AVIF_PLANE_COUNT_YUV, image->yuvPlanes);
  std::copy_n(frame.linesize, AVIF_PLANE_COUNT_YUV, image->yuvRowBytes);
  image->alphaPlane = frame.data[3];
  image->alphaRowBytes = frame.linesize[3];
  return image;
}

void describe(const AVFrame& frame, avifImage& image) {
  const gpuscale_image tags = with_assumed_tags(gpuscale_av_describe(&frame));
  const auto profile = bytes_of(side_data_of(frame, AV_FRAME_DATA_ICC_PROFILE));
  image.yuvRange = tags.range == GPUSCALE_RANGE_FULL ? AVIF_RANGE_FULL : AVIF_RANGE_LIMITED;
  image.matrixCoefficients = is_grey(layout_of(frame)) ? GPUSCALE_MATRIX_BT601 : tags.matrix;
  if (profile.empty()) {
    image.colorPrimaries = tags.primaries;
    image.transferCharacteristics =
        frame.color_trc != AVCOL_TRC_UNSPECIFIED ? frame.color_trc : AVCOL_TRC_IEC61966_2_1;
  } else {
    avifImageSetProfileICC(&image, profile.data(), profile.size());
  }
  // This takes the orientation from the EXIF data too.
  if (const auto exif = bytes_of(exif_of(frame)); !exif.empty())
    avifImageSetMetadataExif(&image, exif.data(), exif.size());
  if (const auto xmp = bytes_of(xmp_of(frame)); !xmp.empty())
    avifImageSetMetadataXMP(&image, xmp.data(), xmp.size());
}

class AvifWriter final : public StillWriter {
 public:
  explicit AvifWriter(const StillSettings& settings) : is_animated_(settings.has_many_frames) {
    const int quantiser =
        settings.is_on("lossless")
            ? AVIF_QUANTIZER_LOSSLESS
            : ((100 - settings.quality) * AVIF_QUANTIZER_WORST_QUALITY + 50) / 100;
    encoder_->minQuantizer = encoder_->maxQuantizer = quantiser;
    encoder_->minQuantizerAlpha = encoder_->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
    encoder_->speed =
        static_cast<int>(settings.number("speed", 7, AVIF_SPEED_SLOWEST, AVIF_SPEED_FASTEST));
    // Above 6, libaom takes its real-time path for a sequence, and that crashes on alpha.
    if (is_animated_) encoder_->speed = std::min(encoder_->speed, 6);
    encoder_->timescale = 1000;
#if AVIF_VERSION_MAJOR >= 1
    encoder_->repetitionCount = settings.play_count - 1;
#endif
  }

  void add(const AVFrame& frame) override {
    constexpr int64_t kPixelsForAThread = 1 << 20;
    encoder_->maxThreads = static_cast<int>(std::clamp<int64_t>(
        int64_t{frame.width} * frame.height / kPixelsForAThread, 1, av_cpu_count()));
    const Image image = image_of(frame);
    describe(frame, *image);
    const int64_t delay =
        is_animated_
            ? std::max<int64_t>(end_in_milliseconds(frame) - start_in_milliseconds(frame), 1)
            : 1;
    check(
        avifEncoderAddImage(encoder_.get(), image.get(), delay,
                            is_animated_ ? AVIF_ADD_IMAGE_FLAG_NONE : AVIF_ADD_IMAGE_FLAG_SINGLE));
  }

  std::string finish() override {
    avifRWData whole{};
    const Owned<avifRWData, avifRWDataFree> owner(&whole);
    check(avifEncoderFinish(encoder_.get(), &whole));
    return std::string(text_of(whole.data, whole.size));
  }

 private:
  void check(avifResult result) const {
    if (result != AVIF_RESULT_OK)
      throw AvError(std::string("cannot encode the AVIF: ") + avifResultToString(result) + ' ' +
                    encoder_->diag.error);
  }

  bool is_animated_;
  Owned<avifEncoder, avifEncoderDestroy> encoder_{allocated(avifEncoderCreate())};
};

}  // namespace

bool avif_has_play_count() { return AVIF_VERSION_MAJOR >= 1; }

const StillType& avif_type() {
  static const StillType type{
      "libavif",
      {AV_PIX_FMT_YUV420P,   AV_PIX_FMT_YUV420P10,  AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV422P,
       AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV444P,    AV_PIX_FMT_YUV444P10, AV_PIX_FMT_YUV444P12,
       AV_PIX_FMT_YUVA420P,  AV_PIX_FMT_YUVA420P10, AV_PIX_FMT_YUVA444P,  AV_PIX_FMT_YUVA444P10,
       AV_PIX_FMT_GRAY8,     AV_PIX_FMT_GRAY10,     AV_PIX_FMT_GRAY12,    AV_PIX_FMT_GBRP,
       AV_PIX_FMT_GBRP10,    AV_PIX_FMT_GBRP12,     AV_PIX_FMT_GBRAP,     AV_PIX_FMT_GBRAP10,
       AV_PIX_FMT_GBRAP12},
      {"lossless", "speed"},
      make_still_writer<AvifWriter>};
  return type;
}

}  // namespace gpuscale::cli
