// Makes a kernel of a step, with a block of threads as its thread block.
#pragma once

#include "cuda/device/dependent_launch.cuh"
#include "jpeg/steps/machine.hpp"

namespace gs::jpeg {

constexpr int kWarpSize = 32;

template <class Value>
GS_INLINE Value from_lower_lane(Value value, int distance) {
  uint32_t words[sizeof value / 4];
  memcpy(words, &value, sizeof value);
  for (uint32_t& word : words) word = __shfl_up_sync(~0U, word, distance);
  memcpy(&value, words, sizeof value);
  return threadIdx.x % kWarpSize >= distance ? value : Value{};
}

struct CudaThreadBlock {
  template <class Function>
  GS_INLINE void each(Function function) {
    function(threadIdx.x);
    __syncthreads();
  }

  template <class Value>
  GS_INLINE Value sum_before(Value (&values)[kThreadBlockSize]) {
    Value in_warp = values[threadIdx.x];
#pragma unroll
    for (int distance = 1; distance < kWarpSize; distance *= 2)
      in_warp = in_warp + from_lower_lane(in_warp, distance);
    values[threadIdx.x] = in_warp;
    __syncthreads();

    Value before = from_lower_lane(in_warp, 1);
    Value total{};
#pragma unroll
    for (int last = kWarpSize - 1; last < kThreadBlockSize; last += kWarpSize) {
      total = total + values[last];
      if (last < threadIdx.x) before = before + values[last];
    }
    __syncthreads();
    each([&](uint32_t thread) { values[thread] = before; });
    return total;
  }
};

template <class Step>
GS_INLINE void run_step(const StepParams& params, typename Step::Shared& shared) {
  // The next step's thread blocks would take up all the room while they wait.
  if constexpr (!requires { Step::kIsLong; }) cuda::launch_dependents();
  const Task task = params.tasks[blockIdx.x];
  const auto* work = static_cast<const typename Step::Work*>(params.works) + task.work;
  keep_loads(reinterpret_cast<const uint32_t*>(work)[threadIdx.x % (sizeof *work / 4)]);
  cuda::wait_for_previous_kernel();
  CudaThreadBlock thread_block;
  Step::run(thread_block, shared, *work, task.rank);
}

template <class Step>
constexpr int kLeastResident = [] {
  if constexpr (requires { Step::kLeastResident; }) return Step::kLeastResident;
  return 0;
}();

#define GS_STEP_KERNEL(Step)                                                           \
  extern "C" __global__ void __launch_bounds__(kThreadBlockSize, kLeastResident<Step>) \
      jpeg_##Step(StepParams params) {                                                 \
    __shared__ Step::Shared shared;                                                    \
    run_step<Step>(params, shared);                                                    \
  }

}  // namespace gs::jpeg
