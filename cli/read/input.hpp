#pragma once

#include <filesystem>
#include <gpuscale/gpuscale.hpp>
#include <memory>
#include <mutex>
#include <string>

#include "base/av.hpp"
#include "base/damage_log.hpp"
#include "base/options.hpp"
#include "read/timeline.hpp"
#include "read/truncation_detector.hpp"

namespace gpuscale::cli {

// A copy of what the header says, which threads may read while another demuxes.
struct VideoStream {
  int index = 0;
  Parameters parameters;
  AVRational time_base{};
  AVRational frame_rate{};
  AVRational pixel_aspect{};        // the container's
  bool has_separate_alpha = false;  // as in WebM; only libvpx decodes it
  int64_t length = 0;               // of the excerpt, in microseconds; 0 if unknown
};

// A file being demuxed. Its extension counts only where the content leaves the type in doubt.
class Input {
 public:
  // "-" is standard input. Refuses a JPEG file whose header is damaged, or over the options' limit.
  Input(const std::filesystem::path& path, Options options, Excerpt excerpt = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Excerpt excerpt() const { return excerpt_; }
  [[nodiscard]] bool is_jpeg_file() const { return is_jpeg_file_; }  // and not a stream
  [[nodiscard]] const VideoStream& video() const { return video_; }
  [[nodiscard]] bool starts_midway() const { return starts_midway_; }
  [[nodiscard]] int64_t origin() const { return timeline_->origin(); }

  // Valid only until the first read().
  [[nodiscard]] const AVFormatContext& header() const { return *context_; }

  // The next packet of any stream, on the output's timeline and with its time_base set; null at the
  // end. Throws there if the file is cut short, unless the options are lenient.
  Packet read();

  // Adds to a decoded frame what only the container or the first frame said. For any thread.
  void complete_tags(AVFrame& frame);

  // For any thread to note the faults that were read past.
  DamageLog& damage() { return damage_; }

  // For any thread that finds the rest of the video lost. Throws, unless the options are lenient.
  void end_early(const std::string& cause);

 private:
  void open(const std::filesystem::path& path, const AVInputFormat* demuxer);
  AVStream& find_video();
  void load_jpeg_file();
  Packet demux();

  std::string name_;
  std::string failure_;
  Options options_;
  Excerpt excerpt_;
  DamageLog damage_;
  TruncationDetector truncation_;
  File file_;
  Owned<AVFormatContext, avformat_close_input> context_;
  VideoStream video_;
  std::unique_ptr<Timeline> timeline_;
  bool starts_midway_ = false;
  bool is_jpeg_file_ = false;
  Packet jpeg_file_;  // until it is read
  std::once_flag first_frame_seen_;
  Frame first_hdr_metadata_ = make_frame();  // a frame without pixels
};

}  // namespace gpuscale::cli
