// SPDX-License-Identifier: LGPL-2.1-or-later
// The engine behind every gpuscale filter. The filters differ only in the options that they offer.
#pragma once

#include <gpuscale/gpuscale.h>

#include "filter_size.h"
#include "libavfilter/avfilter.h"

#define GPUSCALE_OPTION_FIELD(name, help) char* name;

struct GpuscaleFilter {
  const AVClass* av_class;

  // The core's options as they were typed, or NULL. Only the core parses them.
  struct {
    GPUSCALE_FOR_EACH_OPTION(GPUSCALE_OPTION_FIELD)
  } typed;
  struct GpuscaleSizeRules size_rules;

  gpuscale_options* options;
  gpuscale_device* device;  // for software frames only
  struct GpuscaleAvScaler* scaler;
  gpuscale_image output;
};

int ff_gpuscale_init(AVFilterContext* context);
void ff_gpuscale_uninit(AVFilterContext* context);
int ff_gpuscale_query_formats(const AVFilterContext* context, AVFilterFormatsConfig** inputs,
                              AVFilterFormatsConfig** outputs);
int ff_gpuscale_config_output(AVFilterLink* outlink);
int ff_gpuscale_filter_frame(AVFilterLink* inlink, AVFrame* source);
