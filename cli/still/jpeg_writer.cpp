extern "C" {
#include "ffmpeg/frames.h"
}

#include "base/layouts.hpp"
#include "device/device_list.hpp"
#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_writer.hpp"

namespace gpuscale::cli {
namespace {

// It also takes CUDA frames.
class JpegWriter final : public StillWriter {
 public:
  explicit JpegWriter(const StillSettings& settings)
      : device_(settings.device),
        quality_(settings.quality),
        coding_(settings.is_progressive ? GPUSCALE_JPEG_PROGRESSIVE : GPUSCALE_JPEG_OPTIMIZED) {}

  void add(const AVFrame& frame) override {
    const gpuscale_frame source = gpuscale_av_locate(&frame);
    const std::string profile = profile_for(frame);
    auto job = sized<gpuscale_jpeg_encoding>();
    job.source = &source;
    job.format = av_get_pix_fmt_name(layout_of(frame));
    job.width = frame.width;
    job.height = frame.height;
    job.quality = quality_;
    job.coding = coding_;
    job.exif = exif_of(frame).data();
    job.exif_bytes = exif_of(frame).size();
    job.xmp = xmp_of(frame).data();
    job.xmp_bytes = xmp_of(frame).size();
    job.icc_profile = profile.data();
    job.icc_bytes = profile.size();

    // Pages that are never written cost nothing, so the first guess is generous.
    constexpr size_t kForHeaders = 1 << 18;
    job.capacity = kForHeaders + profile.size() + size_t{2} * frame.width * frame.height;
    while (!try_to_encode(job)) {
    }
  }

  std::string finish() override { return std::move(file_); }

 private:
  // Otherwise it gives the job the room that it needs.
  bool try_to_encode(gpuscale_jpeg_encoding& job) {
    const auto room = std::make_unique_for_overwrite<char[]>(job.capacity);
    job.output = room.get();
    const JpegOutcome outcome = device_->encode_jpeg(job);
    if (outcome.bytes > std::exchange(job.capacity, outcome.bytes)) return false;
    if (outcome.status != GPUSCALE_OK) throw AvError("cannot encode the JPEG: " + outcome.message);
    file_.assign(room.get(), outcome.bytes);
    return true;
  }

  const SharedDevice* device_;
  int quality_;
  gpuscale_jpeg_coding coding_;
  std::string file_;
};

}  // namespace

const StillType& jpeg_type() {
  static const StillType type{
      "libjpeg",
      {AV_PIX_FMT_GRAY8, AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV444P,
       AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUVJ444P},
      {},
      make_still_writer<JpegWriter>};
  return type;
}

}  // namespace gpuscale::cli
