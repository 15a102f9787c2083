#include "filter.hpp"

#include <atomic>
#include <string_view>

#include "formats.hpp"
#include "picture.hpp"
#include "properties.hpp"

namespace gpuscale::vapoursynth {
namespace {

bool is_constant(const VSVideoInfo& info) {
  return info.format.colorFamily != cfUndefined && info.width != 0;
}

// To the library, floats and grey made from colour are full range. In VapourSynth grey is a plane
// of video, and a float's _ColorRange is the range that it will go back to. So the range is settled
// on the integer colour formats that stand for them.
const char* twin_of(const char* format) {
  const gpuscale_format_info info = describe_format(format);
  if (info.family != GPUSCALE_FAMILY_GRAY && info.depth != 32) return format;
  return info.family == GPUSCALE_FAMILY_RGB ? "gbrp16" : "yuv444p16";
}

Options to_twin_options(Options options) {
  if (options.has("format")) options.set("format", twin_of(options.value("format").word));
  return options;
}

}  // namespace

Filter::Filter(const Host& host, Reference<VSNode> clip, Options options)
    : host_(host),
      clip_(std::move(clip)),
      clip_info_(*host.api->getVideoInfo(clip_.get())),
      options_(std::move(options)),
      twin_options_(to_twin_options(options_)),
      output_info_(derive_output_info()),
      device_(options_) {
  static std::atomic_flag has_warned;
  if (const char* reason = device_.fallback_reason(); reason && !has_warned.test_and_set()) {
    const std::string message = std::string("gpuscale: scaling on the CPU: ") + reason;
    host.api->logMessage(mtWarning, message.c_str(), host.core);
  }
}

// Making a frame can be slow, so the first is asked for only if the clip does not say enough.
gpuscale_image Filter::sample_image() const {
  const bool needs_aspect = options_.has("fit");
  if (is_constant(clip_info_) && !needs_aspect) {
    return make_image(name_of(host_, clip_info_.format), clip_info_.width, clip_info_.height);
  }
  char error[1024] = {};
  const auto first = own(host_, host_.api->getFrame(0, clip(), error, sizeof error));
  if (!first) throw std::runtime_error(error);
  return read_picture(host_, first.get()).image;
}

// Whether every picture gives the same size.
bool Filter::fixes_size() const {
  const gpuscale_value size = options_.value("size");
  const std::string_view fit = options_.value("fit").word;
  const bool may_stay_smaller = options_.value("enlarge").numbers[0] == 0 && fit != "pad";
  return size.numbers[0] > 0 && size.numbers[1] > 0 && fit != "inside" && fit != "outside" &&
         !may_stay_smaller;
}

VSVideoInfo Filter::derive_output_info() const {
  const gpuscale_image output = derive_output(sample_image(), options_);
  const VSVideoFormat format = checked_format(host_, output);
  const bool has_format = clip_info_.format.colorFamily != cfUndefined || options_.has("format");
  const bool has_size = (clip_info_.width != 0 && has_format) || fixes_size();
  VSVideoInfo info = clip_info_;
  info.format = has_format ? format : VSVideoFormat{};
  info.width = has_size ? output.width : 0;
  info.height = has_size ? output.height : 0;
  return info;
}

gpuscale_image Filter::output_for(const gpuscale_image& source) const {
  gpuscale_image output = derive_output(source, options_);
  if (output_info_.width != 0 &&
      (output.width != output_info_.width || output.height != output_info_.height)) {
    throw std::runtime_error(
        "this frame's aspect ratio would give it another size than the first frame's: give a "
        "width and a height, with fit=\"pad\"");
  }
  if (std::string_view(describe_format(source.format).planes).ends_with('A')) {
    output.format = name_of(host_, format_named(host_, output.format), true);
  }
  gpuscale_image twin = source;
  twin.format = twin_of(source.format);
  output.range = derive_output(twin, twin_options_).range;
  return output;
}

Reference<VSFrame> Filter::convert(const VSFrame* frame) const {
  const Picture source = read_picture(host_, frame);
  const gpuscale_image output = output_for(source.image);
  NewFrame result = make_frame(host_, output, frame);
  // With a stream for each worker, one frame's upload runs beside another's download.
  device_.convert(source.image, source.pixels, output, result.pixels, options_,
                  GPUSCALE_STREAM_PER_THREAD);

  VSMap* properties = host_.api->getFramePropertiesRW(result.frame.get());
  write_tags(host_, output, properties);
  if (!keeps_light(source.image, options_)) drop_light_data(host_, properties);
  return std::move(result.frame);
}

}  // namespace gpuscale::vapoursynth
