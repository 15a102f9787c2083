#include "core/harness/random_jobs.hpp"

#include <gtest/gtest.h>

namespace gpuscale::test {
namespace {

// Mostly of 10 bits or fewer, so that the tensor path gets its share.
const Format* random_format(Random& random, const std::vector<Format>& formats) {
  const Format* format = &random.pick(formats);
  while (format->depth > 10 && !random.one_in(3)) format = &random.pick(formats);
  return format;
}

void add_colour(Random& random, Job& job) {
  job.source.format = random_format(random, all_formats());
  job.output.format = random_format(random, output_formats());
  const bool changes_light = random.one_in(3);
  for (Description* side : {&job.source, &job.output}) {
    const auto maybe_tag = [&](const char* tag) {
      if (!random.one_in(3)) side->tags.set(tag, random.pick(tag_names(tag)).name);
    };
    if (side->format->family == Family::kYuv) maybe_tag("matrix");
    if (!side->format->is_jpeg()) maybe_tag("range");
    if (!changes_light) continue;
    maybe_tag("primaries");
    maybe_tag("transfer");
  }
  if (random.one_in(2)) job.source.tags.peak_nits = random.between(100, 10000);
}

void add_option(Random& random, Job& job, int one_in, const std::string& name,
                const std::vector<const char*>& values) {
  if (random.one_in(one_in)) job = job.with(name + '=' + random.pick(values));
}

// In quarters of a sample, which are exact in binary.
std::string random_crop(Random& random, const Description& source) {
  const int grain = random.one_in(2) ? 1 : 4;
  const auto span = [&](int length) {
    const int steps = random.between((length + 1) / 2 * grain, length * grain);
    return std::pair{1.0 * steps / grain, 1.0 * random.between(0, length * grain - steps) / grain};
  };
  const auto [width, left] = span(source.width);
  const auto [height, top] = span(source.height);
  return (testing::Message() << "crop=" << width << 'x' << height << '+' << left << '+' << top)
      .GetString();
}

void add_framing(Random& random, Job& job) {
  if (random.one_in(3)) job = job.with(random_crop(random, job.source));
  add_option(random, job, 3, "flip", {"horizontal", "vertical", "both"});
  if (job.source.height >= 20 && job.output.height >= 8 && random.one_in(4)) {
    job = job.with("interlaced=1");
    return;
  }
  add_option(random, job, 3, "rotate", {"90", "180", "270"});
  add_option(random, job, 3, "fit", {"pad", "cover"});
  if (job.settings.text("fit") == "pad")
    add_option(random, job, 2, "pad_color", {"white", "#ff00ff40"});
  if (random.one_in(4)) job.source.tags.set("sar", "10/11");
}

}  // namespace

Layout random_layout(Random& random) {
  if (random.one_in(4)) return {};
  if (random.one_in(4)) return kTight;
  return {.offset = static_cast<size_t>(random.between(0, 17)),
          .min_gap = static_cast<size_t>(random.between(0, 40)),
          .pitch_multiple = size_t{1} << random.between(0, 4),
          .bottom_up = random.one_in(4)};
}

Job random_resize(Random& random, int longest_side) {
  const auto side = [&] { return random.between(1, random.one_in(5) ? 8 : longest_side); };
  const Resize resize{side(), side(), side(), side()};
  const std::string& format = random.pick(output_formats()).name;
  Job job = resize.job(format, random.pick(named_kernels()));
  if (random.one_in(10)) job.output.width = job.source.width;
  if (random.one_in(10)) job.output.height = job.source.height;
  job.source.chroma_loc = job.output.chroma_loc = random.pick(kAllSitings);
  if (random.one_in(4)) job.output.chroma_loc = random.pick(kAllSitings);
  return job;
}

Job random_mixture(Random& random, int longest_side) {
  Job job = random_resize(random, longest_side);
  add_colour(random, job);
  add_option(random, job, 4, "tonemap", {"bt2390", "hable", "mobius", "reinhard", "clip"});
  add_option(random, job, 8, "linear", {"1"});
  add_option(random, job, 8, "antiring", {"1", "0.6"});
  // Framing may put a position within rounding of a tie, which nearest can break either way.
  if (job.kernel.shape != Kernel::Shape::kNearest) add_framing(random, job);
  return job;
}

}  // namespace gpuscale::test
