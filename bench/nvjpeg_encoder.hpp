#pragma once

#include <functional>
#include <span>

#include <gpuscale/gpuscale.h>

namespace gpuscale::bench {

// Does the jobs, which are RGB in device memory and share their settings, on so many threads. It
// refers to the jobs. Empty where there is no nvJPEG.
std::function<void()> nvjpeg_encoding(std::span<const gpuscale_jpeg_encoding> jobs, int threads);

}  // namespace gpuscale::bench
