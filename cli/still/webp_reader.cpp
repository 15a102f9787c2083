extern "C" {
#include <libavutil/imgutils.h>
}

#include <webp/decode.h>
#include <webp/demux.h>

#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_reader.hpp"

namespace gpuscale::cli {
namespace {

// A plain area at the bottom of a lossy picture is coded as zeros: about one for 10,000 pixels.
bool is_unfinished(std::string_view file, const StillHeader& header, bool is_lossy) {
  const size_t zeros = file.size() - (file.find_last_not_of('\0') + 1);
  return zeros > (is_lossy ? 64 + static_cast<size_t>(header.width) * header.height / 2048 : 2048);
}

class WebpReader final : public StillReader {
 public:
  explicit WebpReader(StillSource source) : StillReader(std::move(source)) {
    const std::string_view file = source_.file.contents();
    data_ = {bytes_of(file).data(), file.size()};
    WebPBitstreamFeatures features{};
    check(WebPGetFeatures(data_.bytes, data_.size, &features));
    WebPDemuxState state{};
    chunks_.reset(WebPDemuxPartial(&data_, &state));
    header_.library = "libwebp";
    set_size(features.width, features.height);
    constexpr int kLossy = 1;
    const bool has_alpha = features.has_alpha != 0;
    header_.layout = features.format == kLossy && features.has_animation == 0
                         ? (has_alpha ? AV_PIX_FMT_YUVA420P : AV_PIX_FMT_YUV420P)
                     : has_alpha ? AV_PIX_FMT_RGBA
                                 : AV_PIX_FMT_RGB0;
    if (!chunks_) source_.fail("its chunks make no picture");
    if (state != WEBP_DEMUX_DONE) {
      if (features.has_animation != 0) source_.fail("it is shorter than it declares");
      source_.end_early("it is shorter than it declares");
    }
    if (is_unfinished(file, header_, features.format != 2))
      source_.end_early("it ends in zeros, as an unfinished download does");
    if (features.has_animation != 0) read_delays();
  }

  Frame read(FramePool& pool, int /*threads*/) override {
    Frame frame = new_frame(pool, header_.layout, header_.width, header_.height);
    header_.delays.empty() ? decode_picture(*frame) : decode_next_frame(*frame);
    attach_colours(*frame, 0, 0, chunk("ICCP"));
    attach_exif(*frame, chunk("EXIF"));
    if (exif_of(*frame).empty() && !chunk("EXIF").empty())
      source_.note_damage("its EXIF data cannot be read");
    attach_xmp(*frame, chunk("XMP "));
    attach_orientation(*frame, exif_orientation_of(*frame));
    return frame;
  }

 private:
  void check(VP8StatusCode status) const {
    if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status == VP8_STATUS_UNSUPPORTED_FEATURE) source_.refuse("a feature of this WebP");
    if (status != VP8_STATUS_OK) source_.fail("libwebp cannot decode it");
  }

  [[nodiscard]] std::string_view chunk(const char* name) const {
    WebPChunkIterator found{};
    return WebPDemuxGetChunk(chunks_.get(), name, 1, &found) != 0
               ? text_of(found.chunk.bytes, found.chunk.size)
               : "";
  }

  void read_delays() {
    WebPIterator frame{};
    if (WebPDemuxGetFrame(chunks_.get(), 1, &frame) == 0) source_.fail("it has no frame");
    // libwebp's own writer flags no alpha where only the canvas shows.
    if (frame.width < header_.width || frame.height < header_.height)
      header_.layout = AV_PIX_FMT_RGBA;
    do {
      header_.delays.push_back(frame.duration);
      if (frame.dispose_method == WEBP_MUX_DISPOSE_BACKGROUND) header_.layout = AV_PIX_FMT_RGBA;
    } while (WebPDemuxNextFrame(&frame) != 0);
    header_.play_count = static_cast<int>(WebPDemuxGetI(chunks_.get(), WEBP_FF_LOOP_COUNT));
  }

  void decode_picture(AVFrame& frame) const {
    WebPDecBuffer output;
    WebPInitDecBuffer(&output);
    output.is_external_memory = 1;
    const auto bytes_in = [&](int plane, int rows) {
      return static_cast<size_t>(frame.linesize[plane]) * rows;
    };
    if (frame.data[1] == nullptr) {
      output.colorspace = MODE_RGBA;
      output.u.RGBA = {frame.data[0], frame.linesize[0], bytes_in(0, frame.height)};
    } else {
      const int chroma_rows = (frame.height + 1) / 2;
      output.colorspace = frame.data[3] != nullptr ? MODE_YUVA : MODE_YUV;
      output.u.YUVA = {frame.data[0],
                       frame.data[1],
                       frame.data[2],
                       frame.data[3],
                       frame.linesize[0],
                       frame.linesize[1],
                       frame.linesize[2],
                       frame.linesize[3],
                       bytes_in(0, frame.height),
                       bytes_in(1, chroma_rows),
                       bytes_in(2, chroma_rows),
                       bytes_in(3, frame.height)};
      frame.colorspace = AVCOL_SPC_BT470BG;
      frame.color_range = AVCOL_RANGE_MPEG;
      frame.chroma_location = AVCHROMA_LOC_CENTER;
    }
    const Owned<WebPIDecoder, WebPIDelete> decoder(allocated(WebPINewDecoder(&output)));
    const VP8StatusCode status = WebPIUpdate(decoder.get(), data_.bytes, data_.size);
    status == VP8_STATUS_SUSPENDED ? source_.end_early("it ends within the picture")
                                   : check(status);
  }

  void decode_next_frame(AVFrame& frame) {
    if (!animation_) animation_.reset(WebPAnimDecoderNew(&data_, nullptr));
    uint8_t* canvas = nullptr;
    int end_time = 0;
    if (!animation_ || WebPAnimDecoderGetNext(animation_.get(), &canvas, &end_time) == 0)
      source_.fail("libwebp cannot decode a frame");
    av_image_copy_plane(frame.data[0], frame.linesize[0], canvas, 4 * frame.width, 4 * frame.width,
                        frame.height);
  }

  WebPData data_{};
  Owned<WebPDemuxer, WebPDemuxDelete> chunks_;
  Owned<WebPAnimDecoder, WebPAnimDecoderDelete> animation_;
};

}  // namespace

std::unique_ptr<StillReader> open_webp(StillSource source) {
  return std::make_unique<WebpReader>(std::move(source));
}

}  // namespace gpuscale::cli
