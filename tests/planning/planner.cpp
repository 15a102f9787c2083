#include "planning/planner.hpp"

#include "options/option_table.hpp"

namespace gpuscale::test {
namespace {

gs::Image image_of(const Description& description) {
  const Tags& tags = description.tags;
  return {&gs::find_format(description.format->name),
          description.width,
          description.height,
          description.chroma_loc,
          {tags.matrix, tags.range, tags.primaries, tags.transfer},
          tags.peak_nits,
          static_cast<gpuscale_fields>(tags.fields),
          tags.premultiplied != 0,
          {tags.sar_num, tags.sar_den},
          {},
          tags.dolby_vision != 0};
}

}  // namespace

gs::Recipe recipe_of(const Job& job) {
  gs::GivenOptions options;
  for (const auto& [name, value] : job.kernel.options) options.set(name, value);
  for (const auto& [name, value] : job.settings.options) options.set(name, value);
  return gs::make_recipe(image_of(job.source), image_of(job.output), options.values());
}

}  // namespace gpuscale::test
