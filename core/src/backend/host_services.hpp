// Memory, streams and events, for hosts that have no CUDA code.
#pragma once

#include <gpuscale/gpuscale.h>

#include <memory>

#include "image/image.hpp"

namespace gs {

// As it is here, it suits the CPU, whose work is done when its call returns.
class StreamEvent {
 public:
  virtual ~StreamEvent() = default;
  virtual void record(CUstream_st* /*stream*/) {}
  virtual bool is_done() const { return true; }
  virtual void wait() const {}
  virtual void queue_wait(CUstream_st* /*stream*/) const {}
};

class HostServices {
 public:
  virtual ~HostServices() = default;

  virtual std::shared_ptr<void> allocate(size_t bytes, bool on_device) const = 0;
  virtual void copy(const Image& image, const Frame& from, const Frame& to,
                    CUstream_st* stream) const = 0;

  // The CPU has no use for the rest.
  virtual std::shared_ptr<void> borrow(size_t bytes) const { return allocate(bytes, true); }
  virtual uint64_t free_device_bytes() const { return 0; }
  virtual void push_context() const {}
  virtual void pop_context() const {}
  virtual std::shared_ptr<CUstream_st> create_stream() const { return nullptr; }
  virtual std::unique_ptr<StreamEvent> create_event() const {
    return std::make_unique<StreamEvent>();
  }
};

}  // namespace gs
