#include "api/boundary.hpp"
#include "api/handles.hpp"

const gs::Options& gs::checked_options(const gpuscale_options* options) {
  static const Options defaults;
  if (options == nullptr) return defaults;
  options->given.values().check();
  return options->given.values();
}

gpuscale_status gpuscale_options_create(gpuscale_options** options) {
  return gs::guarded([&] {
    auto& result = gs::cleared(options, "options");
    result = new gpuscale_options;
  });
}

gpuscale_status gpuscale_options_copy(const gpuscale_options* options, gpuscale_options** copy) {
  return gs::guarded([&] {
    auto& result = gs::cleared(copy, "copy");
    result = options != nullptr ? new gpuscale_options(*options) : new gpuscale_options;
  });
}

void gpuscale_options_destroy(gpuscale_options* options) { delete options; }

gpuscale_status gpuscale_options_set(gpuscale_options* options, const char* name,
                                     const char* value) {
  return gs::guarded([&] {
    gs::required(options, "options")
        .given.set(&gs::required(name, "name"), std::string_view(&gs::required(value, "value")));
  });
}

gpuscale_status gpuscale_options_set_numbers(gpuscale_options* options, const char* name,
                                             const double* numbers, size_t count) {
  return gs::guarded([&] {
    if (count == 0 || count > gs::ParsedValue().numbers.size())
      throw gs::invalid_argument("invalid ", &gs::required(name, "name"),
                                 ": expected 1 to 4 numbers, not ", count);
    gs::required(options, "options")
        .given.set(&gs::required(name, "name"),
                   std::span(&gs::required(numbers, "numbers"), count));
  });
}

gpuscale_status gpuscale_options_unset(gpuscale_options* options, const char* name) {
  return gs::guarded(
      [&] { gs::required(options, "options").given.unset(&gs::required(name, "name")); });
}

gpuscale_status gpuscale_options_get(const gpuscale_options* options, const char* name,
                                     gpuscale_value* value) {
  return gs::guarded([&] {
    const gs::GivenOptions none;
    const gs::GivenOptions& given = options != nullptr ? options->given : none;
    const gs::ParsedValue parsed = given.get(&gs::required(name, "name"));
    gpuscale_value result{0, given.is_given(name) ? 1 : 0, parsed.count, {}, parsed.word};
    std::ranges::copy(parsed.numbers, result.numbers);
    gs::write_sized(result, value, "value");
  });
}

gpuscale_status gpuscale_options_check(const gpuscale_options* options) {
  return gs::guarded([&] { gs::checked_options(options); });
}
