// Fixtures that run a test once for each path, and check that this path did the work.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>

#include "core/harness/job.hpp"
#include "support/frame_buffer.hpp"

namespace gpuscale::test {

struct Placement {
  gpuscale_memory memory;
  Layout layout{};
};

class EveryPath : public testing::TestWithParam<gpuscale_path> {
 protected:
  void SetUp() override;
  void TearDown() override;

  static bool on_gpu() { return GetParam() != GPUSCALE_PATH_CPU; }
  static const Device& device();

  // Where this path's frames usually are.
  static gpuscale_memory memory() {
    return on_gpu() ? GPUSCALE_MEMORY_DEVICE : GPUSCALE_MEMORY_HOST;
  }

  // Throws if the job is refused, or goes to another path.
  Plan make_plan(const Job& job, const Device& on = device());

  // Calls `check` with the job's plan, unless the tensor path has the right to refuse the job and
  // does. Any exception becomes a failure that names the job; after a few, no more jobs run.
  void with_plan(const Job& job, const std::function<void(const Plan&)>& check);

  // The same, with the plan's result.
  void with_result(const Job& job, const Picture& source,
                   const std::function<void(const Picture&)>& check);

  // Runs on new frames, and checks the guards round the output.
  static Picture scale(const Plan& plan, const Picture& source, const Description& output,
                       const Placement& from = {memory()}, const Placement& to = {memory()});

  // The result is within the error bound of the reference.
  void expect_right(const Job& job, const Picture& source, const Placement& from = {memory()},
                    const Placement& to = {memory()});

  // The same, with noise as the source.
  void expect_right(const Job& job);

 private:
  int plans_made_ = 0;
  int plans_refused_ = 0;
};

class EveryGpuPath : public EveryPath {};

// For calls that take a device and no plan: the CPU, and the GPU.
class EveryBackend : public EveryPath {
 protected:
  void TearDown() override {}
};

// For a result of find_mismatch(), in EXPECT_TRUE.
testing::AssertionResult no_mismatch(const std::optional<std::string>& mismatch);

// `actual` is within the error bound of the reference's result.
testing::AssertionResult is_right(const Picture& actual, const Job& job, const Picture& source);

testing::AssertionResult same_pixels(const Picture& actual, const Picture& expected);

// The reference's result.
ExactPicture exact_result(const Job& job, const Picture& source);

// Checks the samples that are too far from an edge to see the mirror.
testing::AssertionResult interior_is(const Picture& actual,
                                     const std::function<double(size_t, int, int)>& exact_at,
                                     double bound);

}  // namespace gpuscale::test
