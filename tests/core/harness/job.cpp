#include "core/harness/job.hpp"

namespace gpuscale::test {

Options Job::options() const {
  Options result;
  for (const auto& [name, value] : kernel.options) result.set(name, value);
  return result;
}

Plan Job::plan_on(const Device& device, const char* path) const {
  return {device, source.image(), output.image(), options().set("path", path)};
}

bool Job::suits_tensor_cores() const {
  return source.format->depth <= 10 && kernel.lobes <= 4 && source.width <= 4 * output.width &&
         source.height <= 4 * output.height;
}

std::ostream& operator<<(std::ostream& out, const Job& job) {
  out << job.source << " -> " << job.output;
  for (const auto& [name, value] : job.kernel.options) out << ", " << name << '=' << value;
  return out;
}

}  // namespace gpuscale::test
