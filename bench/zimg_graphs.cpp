#include "zimg_graphs.hpp"

#include <set>

#include "support/patterns.hpp"

namespace gpuscale::bench {
namespace {

void take_tags(const gpuscale_image& image, test::Description& description) {
  const gpuscale_image tagged = with_assumed_tags(image);
  description.tags = {tagged.matrix, tagged.range, tagged.primaries, tagged.transfer};
  if (description.format->family == test::Family::kRgb) description.tags.matrix = 0;
}

}  // namespace

std::vector<test::ZimgScaler> zimg_graphs(const Job& job, test::Picture source) {
  const std::set<std::string> tags{"matrix", "range", "primaries", "transfer"};
  bool is_linear = false;
  for (const auto& [name, value] : job.options) {
    if (name == "linear") {
      is_linear = value == "1";
    } else if (name.starts_with("in_") && tags.contains(name.substr(3))) {
      source.description.tags.set(name.substr(3), value);
    } else if (!tags.contains(name)) {
      return {};
    }
  }
  if (job.source.format->channels.size() > 3 || job.output.format->channels.size() > 3) return {};
  take_tags(source.description.image(), source.description);
  test::Description output = job.output;
  take_tags(derive_output(source.description.image(), job.all_options()), output);

  // One graph converts the colour at the smaller size, so linear light needs steps of its own.
  std::vector<test::Description> steps;
  if (is_linear) {
    test::Description light("gbrpf32", job.source.width, job.source.height);
    light.tags = {0, GPUSCALE_RANGE_FULL, source.description.tags.primaries,
                  GPUSCALE_TRANSFER_LINEAR};
    steps.push_back(light);
    if (output.width > light.width || output.height > light.height)
      steps.push_back(light.resized(output.width, output.height));
  }
  steps.push_back(output);

  std::vector<test::ZimgScaler> graphs;
  for (const test::Description& step : steps) {
    test::ZimgScaler& graph = graphs.emplace_back(source, step, test::Kernel::lanczos(3),
                                                  test::ZimgScaler::Mode::kFastestConverting);
    graph.run();
    const test::ExactPicture result = graph.result();
    source = test::draw(
        step, [&](size_t channel, int x, int y) { return result.channels[channel].at(x, y); });
  }
  return graphs;
}

}  // namespace gpuscale::bench
