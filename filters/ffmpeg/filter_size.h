// SPDX-License-Identifier: LGPL-2.1-or-later
// The size of a filter's output, by the rules of FFmpeg's `scale`.
#pragma once

#include <gpuscale/gpuscale.h>

#include "libavfilter/avfilter.h"

// AVOption fills these in. All zero leaves the size to the core's options.
struct GpuscaleSizeRules {
  char* width;  // expressions, or NULL
  char* height;
  int force_original_aspect_ratio;
  int force_divisible_by;
  int reset_sar;
};

// Changes the size of `output`, which the core derived from `source`, as the rules ask.
int ff_gpuscale_apply_size_rules(const struct GpuscaleSizeRules* rules, const AVFilterLink* inlink,
                                 const gpuscale_image* source, gpuscale_image* output);
