#include "api/boundary.hpp"
#include "api/handles.hpp"

gs::Options gs::checked_options(const gpuscale_options* options) {
  if (options == nullptr) return {};
  options->values.check();
  return options->values;
}

gpuscale_status gpuscale_options_create(gpuscale_options** options) {
  return gs::guarded([&] {
    auto& result = gs::cleared(options, "options");
    result = new gpuscale_options;
  });
}

void gpuscale_options_destroy(gpuscale_options* options) { delete options; }

gpuscale_status gpuscale_options_set(gpuscale_options* options, const char* name,
                                     const char* value) {
  return gs::guarded([&] {
    gs::required(options, "options")
        .values.set(&gs::required(name, "name"), &gs::required(value, "value"));
  });
}

gpuscale_status gpuscale_options_check(const gpuscale_options* options) {
  return gs::guarded([&] { gs::checked_options(options); });
}
