// What the calls of the JPEG decoder and of the encoder share. A handle has `jobs`, `is_running`
// and `coder`.
#pragma once

#include <utility>

#include "api/boundary.hpp"
#include "jpeg/outcome.hpp"
#include "jpeg/segments.hpp"

namespace gs {

inline jpeg::Bytes checked_bytes(const void* data, size_t size, const char* name) {
  if (data == nullptr && size > 0) throw invalid_argument(name, " is NULL");
  return {static_cast<const uint8_t*>(data), size};
}

// `read` makes a job of one of the caller's structs.
template <class Handle, class Given, class Read>
void start_batch(Handle* handle, const char* name, const Given* jobs, size_t count,
                 CUstream_st* stream, const Read& read) {
  if (required(handle, name).is_running)
    throw invalid_argument("the ", name, "'s last batch is not finished");
  handle->jobs.clear();
  decltype(handle->jobs) batch;
  batch.reserve(count);
  while (batch.size() < count)
    batch.push_back(read(read_sized(element_at(jobs, batch.size(), "jobs"), "a job")));
  handle->jobs = std::move(batch);
  handle->coder->start(handle->jobs, stream);
  handle->is_running = true;
}

template <class Handle>
void finish_batch(Handle* handle, const char* name) {
  if (std::exchange(required(handle, name).is_running, false)) handle->coder->finish();
  for (const jpeg::Outcome& job : handle->jobs) {
    if (job.has_failed()) throw Error(job.status, job.message);
  }
}

template <class Handle>
const auto& finished_job(const Handle* handle, const char* name, size_t job) {
  if (required(handle, name).is_running) throw invalid_argument("the batch is not finished");
  if (job >= handle->jobs.size())
    throw invalid_argument("there is no job ", job, " in a batch of ", handle->jobs.size());
  return handle->jobs[job];
}

inline void write_outcome(const jpeg::Outcome& done, size_t bytes, gpuscale_jpeg_outcome* outcome) {
  const char* message = done.message.empty() ? nullptr : done.message.c_str();
  write_sized(gpuscale_jpeg_outcome{0, done.status, done.path, message, bytes}, outcome, "outcome");
}

}  // namespace gs
