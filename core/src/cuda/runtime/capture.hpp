// Working with streams that may be being captured into a CUDA graph. A context must be current.
#pragma once

#include "cuda/runtime/resources.hpp"

namespace gs::cuda {

inline bool is_capturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  check(driver().cuStreamIsCapturing(stream, &status), "query a stream");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

// While any thread captures, the driver refuses allocations and queries in all threads, and spoils
// the capture. This lets the present thread make those that have nothing to do with a graph.
class RelaxedCaptureScope {
 public:
  RelaxedCaptureScope() {
    check(driver().cuThreadExchangeStreamCaptureMode(&mode_), "set the mode of capture");
  }
  ~RelaxedCaptureScope() { driver().cuThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCaptureScope(const RelaxedCaptureScope&) = delete;
  RelaxedCaptureScope& operator=(const RelaxedCaptureScope&) = delete;

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// These two are for an event that orders a graph's launches with work outside the graph.

inline void queue_behind_external(const Event& event, CUstream stream) {
  const unsigned flags = is_capturing(stream) ? CU_EVENT_WAIT_EXTERNAL : CU_EVENT_WAIT_DEFAULT;
  check(driver().cuStreamWaitEvent(stream, event.get(), flags), "queue behind an event");
}

inline void record_external(const Event& event, CUstream stream) {
  const unsigned flags = is_capturing(stream) ? CU_EVENT_RECORD_EXTERNAL : CU_EVENT_RECORD_DEFAULT;
  check(driver().cuEventRecordWithFlags(event.get(), stream, flags), "record an event");
}

}  // namespace gs::cuda
