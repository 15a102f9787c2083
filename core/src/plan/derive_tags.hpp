// The output's colour. A source's tags must already have been overridden by the options.
#pragma once

#include "image/image.hpp"
#include "options/options.hpp"

namespace gs {

// Those that the options name, and those that tone mapping implies.
ColourTags asked_tags(const Options& options, const Format& format);

// Every colour tag of `output`: its own, or else the default for this source.
ColourTags settle_colour(const Image& source, const Image& output);

// What to tag `output` with. Leaves out the guesses that nothing relied on, since they may be
// wrong, unless the output would then be guessed to be something else.
ColourTags true_tags(const Image& source, Image output);

// A source whose profile is not carried gives its output the defaults of sRGB.
Image tagged_as_srgb(Image source);

}  // namespace gs
