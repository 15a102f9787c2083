// SPDX-License-Identifier: LGPL-2.1-or-later
#include "filter_options.h"

#include "frames.h"
#include "libavutil/macros.h"

int ff_gpuscale_parse_options(void* log_context, const struct GpuscaleTypedOptions* typed,
                              gpuscale_options** options) {
#define NAME_AND_VALUE(name, help) {#name, typed->name},
  const struct {
    const char* name;
    const char* value;
  } entries[] = {GPUSCALE_FOR_EACH_OPTION(NAME_AND_VALUE)};

  gpuscale_options_destroy(*options);
  *options = NULL;
  gpuscale_status status = gpuscale_options_create(options);
  for (size_t i = 0; status == GPUSCALE_OK && i < FF_ARRAY_ELEMS(entries); ++i) {
    if (entries[i].value)
      status = gpuscale_options_set(*options, entries[i].name, entries[i].value);
  }
  if (status == GPUSCALE_OK) status = gpuscale_options_check(*options);
  return gpuscale_av_check(log_context, status);
}

int ff_gpuscale_derive(void* log_context, const gpuscale_options* options,
                       const char* const* ignored, const gpuscale_image* source,
                       gpuscale_image* output) {
  *output = (gpuscale_image){.struct_size = sizeof(*output)};
  gpuscale_options* heeded = NULL;
  gpuscale_status status = gpuscale_options_copy(options, &heeded);
  for (; status == GPUSCALE_OK && ignored && *ignored; ++ignored) {
    status = gpuscale_options_unset(heeded, *ignored);
  }
  if (status == GPUSCALE_OK) status = gpuscale_derive_output(source, heeded, output);
  gpuscale_options_destroy(heeded);
  return gpuscale_av_check(log_context, status);
}

int ff_gpuscale_is_given(const gpuscale_options* options, const char* name) {
  return gpuscale_av_option(options, name).is_given;
}
