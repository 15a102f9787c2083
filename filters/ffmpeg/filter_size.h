// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns the size options of FFmpeg's `scale` into the core's `size`.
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

// Where the rules have a say, their size takes the place of the options' own size or factor.
int ff_gpuscale_apply_size_rules(const struct GpuscaleSizeRules* rules, const AVFilterLink* inlink,
                                 const gpuscale_image* source, gpuscale_options* options);
