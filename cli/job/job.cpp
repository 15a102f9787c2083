#include "job/job.hpp"

extern "C" {
#include <libavutil/cpu.h>
}

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/errors.hpp"
#include "scale/nvenc.hpp"
#include "scale/orientation.hpp"
#include "scale/output_options.hpp"

namespace gpuscale::cli {

namespace {

constexpr int64_t kLadderKeyframeInterval = 2'000'000;

void check_film_options(const Settings& settings, const NamePattern& names,
                        const Container& container) {
  using Field = NamePattern::Field;
  if (container.is_package() && (names.has(Field::kWidth) || names.has(Field::kHeight)))
    throw UsageError("a manifest lists all sizes, so its name cannot have {width} or {height}");
  if (container.is_picture() && !names.has(Field::kFrame) && !settings.tracks.burnt.empty())
    throw UsageError("--burn-subtitles needs a film, or {frame} in the output's name");
  if (!settings.bitrates.empty() && container.is_shown_as_a_picture())
    throw UsageError("--bitrate is for a video; a picture takes --quality");
  if (const AVCodec* sound = settings.tracks.sound.encoder;
      sound != nullptr && !container.is_nothing() && !container.holds(sound->id) &&
      container.muxer().audio_codec != sound->id) {
    throw UsageError(std::string("this type of output cannot hold ") + avcodec_get_name(sound->id));
  }
}

}  // namespace

Container checked_type(const Settings& settings, const NamePattern& names) {
  const std::string& codec = settings.encoder.codec;
  Container container = settings.output == "-" ? Container::of_stream(settings.stream_type, codec)
                                               : Container(names.text(), codec);
  check_options_suit(container, settings.options);
  check_encoder_options(container, settings.encoder);
  check_film_options(settings, names, container);
  if (names.has(NamePattern::Field::kFrame) && !container.is_picture()) {
    throw UsageError("{frame} numbers pictures, so it needs a type such as .png or .jpg");
  }
  return container;
}

Job::Job(const BatchState& batch, std::filesystem::path path, NamePattern names)
    : batch_(batch), path_(std::move(path)), names_(std::move(names)) {
  record_.input = path_.string();
}

bool Job::open() {
  if (names_.is_complete() && !rules().wants(names_.text())) {
    record_.status = Record::Status::kSkipped;
    return false;
  }
  container_ = std::make_unique<Container>(checked_type(settings(), names_));
  Selection selection = settings().selection;
  selection.wants_film = !container_->is_picture() || names_.has(NamePattern::Field::kFrame);
  input_ = std::make_unique<Input>(path_, settings().options, selection);
  if (const std::string& choice = input_->streams().choice(); !choice.empty()) warn(choice);
  // A GIF or a WebP that is named as a PNG is wanted as a picture.
  const bool may_animate =
      container_->codec() != AV_CODEC_ID_PNG || is_type(input_->header(), "apng");
  if (input_->is_animation() && may_animate && !selection.wants_film)
    *container_ = container_->for_animation();
  return true;
}

bool Job::makes_pictures_in_turn() const {
  const bool is_still = input_->is_picture() && input_->still() != nullptr;
  if (names_.has(NamePattern::Field::kFrame)) return is_still;
  return container_->is_picture() ||
         (container_->is_nothing() && (is_still || input_->is_jpeg_file()));
}

VideoReader::Callbacks Job::reader_callbacks() {
  return {[this](const AVFrame& frame) { return wants_rgb(frame); }, warner(),
          batch_.has_many_inputs ? 1 : av_cpu_count()};
}

// The JPEG decoder's RGB is libjpeg's to the bit. For any other job the planes serve better.
bool Job::wants_rgb(const AVFrame& frame) {
  const std::pair size(frame.width, frame.height);
  if (has_specs_) return rgb_size_ == size;
  const bool wants = std::ranges::all_of(settings().rungs, [&](const Options& rung) {
    return only_converts_to_rgb(request_for(rung, frame));
  });
  rgb_size_ = wants ? std::optional(size) : std::nullopt;
  return wants;
}

FieldPolicy Job::field_policy(const AVFrame& first) const {
  const AVRational fps = settings().fps;
  const bool turns = std::fmod(number_of(settings().options, "rotate"), 180) != 0 ||
                     (settings().scaling.autorotate && is_shown_sideways(first));
  // HDR goes to HEVC, unless the user names the codec.
  const bool carries_fields = std::ranges::all_of(settings().rungs, [&](const Options& rung) {
    gpuscale_image source = gpuscale_av_describe(&first);
    source.fields = GPUSCALE_FIELDS_PROGRESSIVE;
    return suit_encoder(container(), Options(rung).unset("crop").unset("interlaced"), source)
        .carries_fields();
  });
  return {settings().fields,
          {carries_fields && fps.num == 0 && !turns && !makes_pictures_in_turn(),
           av_q2d(fps) > av_q2d(input_->video().frame_rate) * 1.01},
          first};
}

OutputRequest Job::request_for(const Options& rung, const AVFrame& first) const {
  return {rung, settings().scaling, container(), settings().encoder, first, input_->is_picture()};
}

std::vector<OutputSpec> Job::specify_outputs(const VideoReader& reader, const AVFrame& first,
                                             const ThreadResources& resources) {
  has_specs_ = true;
  record_.decoder = reader.text();
  record_.device = resources.device().name();
  std::vector<OutputSpec> specs;
  for (const Options& rung : settings().rungs) {
    EncoderSettings& encoder =
        specs
            .emplace_back(
                specify_output(request_for(rung, first), reader.software_layout(first), warner()))
            .encoder;
    if (!settings().bitrates.empty()) encoder.bitrate = settings().bitrates[specs.size() - 1];
    if (encoder.keyframe_interval == 0 && (settings().rungs.size() > 1 || container().is_package()))
      encoder.keyframe_interval = kLadderKeyframeInterval;
  }
  specs = keep_wanted(std::move(specs));
  if (specs.empty()) {
    record_.status = Record::Status::kSkipped;
    return specs;
  }
  use_nvenc_if_possible(specs, resources.cuda_device(), warner());
  for (const OutputSpec& spec : specs) record_output(spec);
  return specs;
}

std::vector<OutputSpec> Job::keep_wanted(std::vector<OutputSpec> specs) {
  std::set<std::string> taken;
  std::vector<OutputSpec> wanted;
  for (OutputSpec& spec : specs) {
    const NamePattern sized = names_.with_size(spec.width(), spec.height());
    const std::string path = sized.text();
    // Rungs that were not enlarged end up alike.
    const bool drops_twins = number_of(settings().options, "enlarge") == 0;
    const std::string key =
        container().is_package() ? describe(spec.width(), spec.height(), spec.layout) : path;
    if (!path.empty() && !taken.insert(key).second) {
      if (drops_twins) continue;
      if (!container().is_package())
        throw std::runtime_error("two of the sizes would be written to " + path);
    }
    if (sized.is_complete() && !names_.is_complete() && !rules().wants(path)) continue;
    wanted.push_back(std::move(spec));
  }
  return wanted;
}

// A still's pages have their outputs specified one by one.
void Job::record_output(const OutputSpec& spec) {
  const std::string path = names_.with_size(spec.width(), spec.height()).text();
  const bool is_recorded = !container().is_package() &&
                           std::ranges::count(record_.outputs, path, &Record::Output::path) != 0;
  if (spec.container.is_nothing() || is_recorded) return;
  record_.outputs.push_back({path, spec.width(), spec.height(), av_get_pix_fmt_name(spec.layout),
                             spec.container.encoder_name(), spec.why_not_nvenc});
}

void Job::fail_for_lack_of_frames() const {
  const bool is_excerpt = input_->excerpt().start != 0 || input_->excerpt().duration != 0;
  throw AvError(input_->name() +
                (is_excerpt ? " has no frame in the time that --start and --duration select"
                            : " holds no frame that can be decoded"));
}

Warn Job::warner() {
  return [this](const std::string& message) { warn(message); };
}

void Job::warn(const std::string& message) {
  constexpr size_t kMostKept = 100;
  const std::scoped_lock lock(warnings_mutex_);
  if (std::ranges::count(record_.warnings, message) != 0) return;
  if (record_.warnings.size() < kMostKept) record_.warnings.push_back(message);
  batch_.console.warning(naming_input(message));
}

std::string Job::naming_input(const std::string& message) const {
  const bool has_name =
      (' ' + message + ' ').find(' ' + record_.input + ' ') != std::string::npos ||
      message.find(' ' + record_.input + ':') != std::string::npos;
  return batch_.has_many_inputs && !has_name ? record_.input + ": " + message : message;
}

void Job::explain(const std::string& text) {
  if (!settings().explain || text == explained_) return;
  explained_ = text;
  const std::string heading =
      batch_.has_many_inputs ? "input:  " + printable(record_.input) + '\n' : "";
  batch_.console.print(heading + text, !settings().json && settings().output != "-");
}

void Job::count_frame(const AVFrame& frame) {
  ++record_.frames;
  batch_.progress.add_frame();
  const int64_t length = input_->video().length;
  if (length <= 0) return;
  const double seconds = frame.pts * av_q2d(frame.time_base);
  const double share = std::clamp(seconds * AV_TIME_BASE / length, 0.0, 1.0);
  batch_.progress.add_share_of_file(share - std::exchange(share_done_, share));
}

Record Job::succeed() {
  if (const std::string fault = input_ ? input_->damage().take() : ""; !fault.empty()) {
    warn(input_->name() + " is damaged, so frames may be missing or wrong: " + fault);
  }
  return end();
}

Record Job::fail(const std::string& error) {
  batch_.console.error(naming_input(error));
  record_.status = Record::Status::kFailed;
  record_.error = error;
  return end();
}

Record Job::end() {
  batch_.progress.end_file(share_done_, record_.status == Record::Status::kSkipped);
  record_.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  return record_;
}

}  // namespace gpuscale::cli
