#include "core/harness/job.hpp"

#include <algorithm>

#include "support/colour.hpp"
#include "support/framing.hpp"
#include "support/resampler.hpp"

namespace gpuscale::test {
namespace {

// From any source plane to an output plane that draws on it.
double largest_shrink(const Job& job, const Framing& framing) {
  const bool mixes =
      !Colour::of_output(job.source, job.output).has_channels_of(Colour::of_source(job.source));
  double largest = 0;
  for (size_t from = 0; from < job.source.format->colour_channels(); ++from) {
    for (size_t to = 0; to < job.output.format->colour_channels(); ++to) {
      if (from != to && !mixes) continue;
      const Sites source(job.source, from);
      Sites output(framing.inner, to);
      if (framing.transposed) std::swap(output.x, output.y);
      largest = std::max({largest, shrink_factor(source.x, output.x, framing.across),
                          shrink_factor(source.y, output.y, framing.down)});
    }
  }
  return largest;
}

}  // namespace

Options options_from(std::string_view text) {
  Options options;
  for (const auto& [name, value] : split_pairs(text)) options.set(name, value);
  return options;
}

Description describe(std::string_view format_and_tags, int width, int height) {
  const size_t space = std::min(format_and_tags.find(' '), format_and_tags.size());
  return Description(format_and_tags.substr(0, space), width, height)
      .with(format_and_tags.substr(space));
}

Job Job::derived(const Description& source, std::string_view option_text) {
  const gpuscale_image image = derive_output(source.image(), options_from(option_text));
  Description output(image.format, image.width, image.height,
                     static_cast<gpuscale_chroma_loc>(image.chroma_loc));
  output.tags = {image.matrix,        image.range,     image.primaries,
                 image.transfer,      image.peak_nits, image.fields,
                 image.premultiplied, image.sar_num,   image.sar_den};
  return Job{source, output}.with(option_text);
}

Options Job::options() const {
  Options result;
  for (const auto& [name, value] : kernel.options) result.set(name, value);
  for (const auto& [name, value] : settings.options) result.set(name, value);
  return result;
}

Plan Job::plan_on(const Device& device, const char* path) const {
  return {device, source.image(), output.image(), options().set("path", path)};
}

bool Job::suits_tensor_cores() const {
  const Format& from = *source.format;
  const Format& to = *output.format;
  if (from.depth > 10 || to.depth > 10 || from.is_packed_yuv() || kernel.lobes > 4) return false;
  if (settings.number("linear") != 0 || settings.number("antiring") != 0) return false;

  const Framing framing(source, output, settings);
  if (from.has_alpha() && (to.has_alpha() || !settings.text("background").empty())) {
    const bool weights_by_alpha =
        source.tags.premultiplied == 0 && resamples(source, kernel, framing, true);
    if (weights_by_alpha || source.planes().size() == 4) return false;
  }
  return largest_shrink(*this, framing) <= (framing.down.interlaced ? 2 : 4);
}

Job Resize::convert(std::string_view from, std::string_view to) const {
  return {describe(from, source_width, source_height), describe(to, output_width, output_height)};
}

std::vector<Job> varied_jobs(const Resize& resize) {
  return {resize.job("nv12"),
          resize.job("rgb48").with("antiring=1"),
          resize.job("rgba").with("rotate=90"),
          resize.job("yuva420p"),
          resize.job("yuv420p10").with("linear=1"),
          resize.convert("nv12", "bgr0").with("fit=pad"),
          resize.convert("p010 transfer=pq", "nv12 transfer=bt1886 primaries=bt709 matrix=bt709")};
}

std::ostream& operator<<(std::ostream& out, const Job& job) {
  out << job.source << " -> " << job.output;
  for (const auto& [name, value] : job.kernel.options) out << ", " << name << '=' << value;
  for (const auto& [name, value] : job.settings.options) out << ", " << name << '=' << value;
  return out;
}

}  // namespace gpuscale::test
