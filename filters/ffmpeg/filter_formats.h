// SPDX-License-Identifier: LGPL-2.1-or-later
// Agrees formats, matrices and ranges with the neighbouring filters.
#pragma once

#include "libavfilter/avfilter.h"

// The output's matrix and range are agreed apart from the input's. So when the next filter needs
// another, our plan converts to it, and FFmpeg has no cause to insert libswscale.
int ff_gpuscale_query_formats(AVFilterContext* context);
