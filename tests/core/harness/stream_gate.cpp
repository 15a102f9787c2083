#include "core/harness/stream_gate.hpp"

#include <chrono>

#include "support/cuda.hpp"

namespace gpuscale::test {

StreamGate::StreamGate(CUstream_st* stream) {
  cuda::enqueue_call(stream, [opened = opening_.get_future().share(), gave_way = gave_way_] {
    *gave_way = opened.wait_for(std::chrono::seconds(5)) == std::future_status::timeout;
  });
}

}  // namespace gpuscale::test
