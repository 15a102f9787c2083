#include <jxl/decode.h>
#include <jxl/thread_parallel_runner.h>
#include <jxl/version.h>

#include <array>
#include <cmath>

#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_reader.hpp"

// Before 0.9, the calls that describe colour take a pixel format too.
#if JPEGXL_MAJOR_VERSION == 0 && JPEGXL_MINOR_VERSION < 9
#define GPUSCALE_JXL_COLOUR_OF(decoder) decoder, nullptr
#else
#define GPUSCALE_JXL_COLOUR_OF(decoder) decoder
#endif

namespace gpuscale::cli {
namespace {

using Decoder = Owned<JxlDecoder, JxlDecoderDestroy>;

class JxlReader final : public StillReader {
 public:
  explicit JxlReader(StillSource source) : StillReader(std::move(source)) {
    header_.library = "libjxl";
    const Decoder decoder = start(JXL_DEC_BASIC_INFO);
    await(*decoder, JXL_DEC_BASIC_INFO);
    check(JxlDecoderGetBasicInfo(decoder.get(), &info_));
    set_size(info_.xsize, info_.ysize);
    header_.layout = layout();
    for (uint32_t index = 0; index < info_.num_extra_channels; ++index) {
      JxlExtraChannelInfo channel{};
      check(JxlDecoderGetExtraChannelInfo(decoder.get(), index, &channel));
      if (channel.type == JXL_CHANNEL_BLACK) source_.refuse("JPEG XL in CMYK");
    }
    if (info_.have_animation != 0) read_delays();
  }

  Frame read(FramePool& pool, int threads) override {
    if (!decoder_) start_pixels(threads);
    await(*decoder_, JXL_DEC_NEED_IMAGE_OUT_BUFFER);
    Frame frame = new_frame(pool, header_.layout, info_.xsize, info_.ysize);
    const AVPixFmtDescriptor& samples = *av_pix_fmt_desc_get(header_.layout);
    const int depth = samples.comp[0].depth;
    const JxlPixelFormat format{samples.nb_components,
                                depth == 8    ? JXL_TYPE_UINT8
                                : depth == 16 ? JXL_TYPE_UINT16
                                              : JXL_TYPE_FLOAT,
                                JXL_NATIVE_ENDIAN, static_cast<size_t>(frame->linesize[0])};
    check(
        JxlDecoderSetImageOutBuffer(decoder_.get(), &format, frame->data[0], frame->buf[0]->size));
    await(*decoder_, JXL_DEC_FULL_IMAGE);

    attach_colours(*frame, primaries_, transfer_, profile_);
    if (info_.alpha_premultiplied != 0) frame->alpha_mode = AVALPHA_MODE_PREMULTIPLIED;
    attach_orientation(*frame, info_.orientation);
    attach_exif(*frame, exif_);
    attach_xmp(*frame, xmp_);
    return frame;
  }

 private:
  void check(JxlDecoderStatus status) const {
    if (status != JXL_DEC_SUCCESS) source_.fail("libjxl cannot decode it");
  }

  void await(JxlDecoder& decoder, JxlDecoderStatus wanted) const {
    const JxlDecoderStatus status = JxlDecoderProcessInput(&decoder);
    if (status == JXL_DEC_NEED_MORE_INPUT) source_.fail("it ends within the picture");
    check(status == wanted ? JXL_DEC_SUCCESS : JXL_DEC_ERROR);
  }

  Decoder start(int events) {
    Decoder decoder(allocated(JxlDecoderCreate(nullptr)));
    const auto bytes = bytes_of(source_.file.contents());
    check(JxlDecoderSubscribeEvents(decoder.get(), events));
    check(JxlDecoderSetKeepOrientation(decoder.get(), JXL_TRUE));
    check(JxlDecoderSetInput(decoder.get(), bytes.data(), bytes.size()));
    return decoder;
  }

  [[nodiscard]] AVPixelFormat layout() const {
    const bool has_alpha = info_.alpha_bits != 0;
    const bool is_deep = info_.bits_per_sample > 8;
    if (info_.num_color_channels == 1)
      return is_deep ? (has_alpha ? AV_PIX_FMT_YA16 : AV_PIX_FMT_GRAY16)
                     : (has_alpha ? AV_PIX_FMT_YA8 : AV_PIX_FMT_GRAY8);
    if (info_.exponent_bits_per_sample != 0)
      return has_alpha ? AV_PIX_FMT_RGBAF32 : AV_PIX_FMT_RGBF32;
    return is_deep ? (has_alpha ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGB48)
                   : (has_alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24);
  }

  void read_delays() {
    const Decoder decoder = start(JXL_DEC_FRAME);
    const JxlAnimationHeader& animation = info_.animation;
    for (JxlFrameHeader frame{}; frame.is_last == 0;) {
      await(*decoder, JXL_DEC_FRAME);
      check(JxlDecoderGetFrameHeader(decoder.get(), &frame));
      header_.delays.push_back(std::llround(1000.0 * frame.duration * animation.tps_denominator /
                                            animation.tps_numerator));
    }
    header_.play_count = static_cast<int>(std::min<uint32_t>(animation.num_loops, UINT16_MAX));
  }

  void start_pixels(int threads) {
    read_boxes();
    decoder_ = start(JXL_DEC_COLOR_ENCODING | JXL_DEC_FULL_IMAGE);
    if (threads > 1) {
      runner_.reset(allocated(JxlThreadParallelRunnerCreate(nullptr, threads)));
      check(JxlDecoderSetParallelRunner(decoder_.get(), JxlThreadParallelRunner, runner_.get()));
    }
    await(*decoder_, JXL_DEC_COLOR_ENCODING);
    read_colours();
  }

  bool get_encoding(JxlColorProfileTarget target, JxlColorEncoding& encoding) const {
    return JxlDecoderGetColorAsEncodedProfile(GPUSCALE_JXL_COLOUR_OF(decoder_.get()), target,
                                              &encoding) == JXL_DEC_SUCCESS;
  }

  void read_colours() {
    JxlColorEncoding encoding{};
    // A lossy file with a profile would come as linear light, for which the codes are too few.
    if (info_.uses_original_profile == 0 &&
        !get_encoding(JXL_COLOR_PROFILE_TARGET_ORIGINAL, encoding)) {
      encoding.color_space =
          info_.num_color_channels == 1 ? JXL_COLOR_SPACE_GRAY : JXL_COLOR_SPACE_RGB;
      encoding.white_point = JXL_WHITE_POINT_D65;
      encoding.primaries = JXL_PRIMARIES_P3;
      encoding.transfer_function = JXL_TRANSFER_FUNCTION_SRGB;
      check(JxlDecoderSetPreferredColorProfile(decoder_.get(), &encoding));
    }
    const bool has_numbers = get_encoding(JXL_COLOR_PROFILE_TARGET_DATA, encoding) &&
                             encoding.white_point == JXL_WHITE_POINT_D65 &&
                             (encoding.color_space == JXL_COLOR_SPACE_GRAY ||
                              encoding.primaries != JXL_PRIMARIES_CUSTOM) &&
                             encoding.transfer_function != JXL_TRANSFER_FUNCTION_GAMMA &&
                             encoding.transfer_function != JXL_TRANSFER_FUNCTION_DCI;
    if (has_numbers) {
      primaries_ = encoding.primaries == JXL_PRIMARIES_P3 ? int{AVCOL_PRI_SMPTE432}
                                                          : int{encoding.primaries};
      transfer_ = encoding.transfer_function;
      return;
    }
    size_t size = 0;
    check(JxlDecoderGetICCProfileSize(GPUSCALE_JXL_COLOUR_OF(decoder_.get()),
                                      JXL_COLOR_PROFILE_TARGET_DATA, &size));
    profile_.resize(size);
    check(JxlDecoderGetColorAsICCProfile(GPUSCALE_JXL_COLOUR_OF(decoder_.get()),
                                         JXL_COLOR_PROFILE_TARGET_DATA,
                                         reinterpret_cast<uint8_t*>(profile_.data()), size));
  }

  // They may come after the pixels. One that is cut or too large is left out.
  void read_boxes() {
    constexpr size_t kMostBytes = 1 << 20;
    if (info_.have_container == 0) return;
    const Decoder decoder = start(JXL_DEC_BOX);
    JxlDecoderCloseInput(decoder.get());
    JxlDecoderSetDecompressBoxes(decoder.get(), JXL_TRUE);
    for (std::string* box = nullptr;;) {
      const JxlDecoderStatus status = JxlDecoderProcessInput(decoder.get());
      const bool is_whole = status == JXL_DEC_BOX || status == JXL_DEC_SUCCESS;
      if (box != nullptr)
        box->resize(is_whole ? kMostBytes - JxlDecoderReleaseBoxBuffer(decoder.get()) : 0);
      JxlBoxType type{};
      if (status != JXL_DEC_BOX ||
          JxlDecoderGetBoxType(decoder.get(), type, JXL_TRUE) != JXL_DEC_SUCCESS)
        return;
      const std::string_view name(type, sizeof type);
      box = name == "Exif" ? &exif_ : name == "xml " ? &xmp_ : nullptr;
      if (box == nullptr) continue;
      box->resize(kMostBytes);
      check(JxlDecoderSetBoxBuffer(decoder.get(), reinterpret_cast<uint8_t*>(box->data()),
                                   kMostBytes));
    }
  }

  JxlBasicInfo info_{};
  Owned<void, JxlThreadParallelRunnerDestroy> runner_;
  Decoder decoder_;
  int primaries_ = 0;
  int transfer_ = 0;
  std::string profile_;
  std::string exif_;
  std::string xmp_;
};

}  // namespace

std::unique_ptr<StillReader> open_jxl(StillSource source) {
  return std::make_unique<JxlReader>(std::move(source));
}

}  // namespace gpuscale::cli
