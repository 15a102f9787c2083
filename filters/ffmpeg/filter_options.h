// SPDX-License-Identifier: LGPL-2.1-or-later
// The core's options in a filter. Only the core parses them, and once.
#pragma once

#include <gpuscale/gpuscale.h>

#define GPUSCALE_OPTION_FIELD(name, help) char* name;

// AVOption fills these in. NULL where an option was not given.
struct GpuscaleTypedOptions {
  GPUSCALE_FOR_EACH_OPTION(GPUSCALE_OPTION_FIELD)
};

// Replaces `*options`, which the caller destroys even after a failure.
int ff_gpuscale_parse_options(void* log_context, const struct GpuscaleTypedOptions* typed,
                              gpuscale_options** options);

// What the options make of `source`. `ignored` is NULL, or names of options and then NULL.
int ff_gpuscale_derive(void* log_context, const gpuscale_options* options,
                       const char* const* ignored, const gpuscale_image* source,
                       gpuscale_image* output);

int ff_gpuscale_is_given(const gpuscale_options* options, const char* name);
