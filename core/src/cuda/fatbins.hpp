// The kernels that the build embeds, one fatbin for each file in kernels/.
#pragma once

extern "C" {
extern const unsigned long long gs_bars_kernels[];
extern const unsigned long long gs_general_kernels[];
extern const unsigned long long gs_jpeg_kernels[];
extern const unsigned long long gs_tensor_pixels_kernels[];
extern const unsigned long long gs_tensor_planes_kernels[];
}
