// Pictures so large that the GPU's thread blocks go round their buffers many times.
#include "core/harness/paths.hpp"

namespace gpuscale::test {
namespace {

TEST_P(EveryGpuPath, LargePicturesAreRight) {
  const Job jobs[] = {Resize{3839, 2159, 2011, 1131}.job("yuv420p"),
                      Resize{1280, 720, 3002, 1690}.job("p010"),
                      Resize{4096, 2160, 531, 280}.job("nv12"),
                      Resize{4017, 3011, 516, 388}.job("yuv422p10"),
                      Resize{2560, 1440, 362, 204}.job("rgba"),
                      Resize{2560, 1440, 1707, 960}.job("rgb24"),
                      Resize{1920, 1080, 1281, 721}.job("rgba"),
                      Resize{6000, 4000, 224, 224}.convert("yuvj420p", "rgb24"),
                      Resize{1920, 1080, 960, 540}.job("nv12").with("linear=1"),
                      Resize{1920, 1080, 1280, 720}.job("yuva420p"),
                      Resize{1280, 720, 2560, 1440}.job("nv12").with("antiring=1"),
                      Resize{1920, 1080, 1500, 844}.job("rgba").with("antiring=1"),
                      Resize{2560, 1440, 2560, 1440}.convert(
                          "p010 transfer=pq", "nv12 transfer=bt1886 primaries=bt709 matrix=bt709"),
                      Resize{1920, 1080, 640, 640}.convert("nv12", "gbrpf32").with("fit=pad"),
                      Resize{2560, 1440, 2560, 1440}.convert("nv12", "bgra"),
                      Resize{3840, 2160, 1920, 1080}.convert(
                          "p010 transfer=pq", "nv12 transfer=bt1886 primaries=bt709 matrix=bt709")};
  for (const Job& job : jobs) expect_right(job);
}

// One row of a window takes hundreds of threads to copy.
TEST_P(EveryGpuPath, VeryWideWindowsAreCopiedWhole) {
  expect_right(Resize{7963, 303, 327, 521}.convert("rgb0", "yuv420p"));
  expect_right(Resize{6913, 837, 435, 991}.convert("rgb0", "yuv420p"));
}

}  // namespace
}  // namespace gpuscale::test
