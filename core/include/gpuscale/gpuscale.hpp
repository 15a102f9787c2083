// Owning handles and exceptions over the C API. gpuscale.h documents each call.
#pragma once

#include <gpuscale/gpuscale.h>

#include <initializer_list>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace gpuscale {

class Error : public std::runtime_error {
 public:
  Error(gpuscale_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] gpuscale_status status() const { return status_; }

 private:
  gpuscale_status status_;
};

inline void check(gpuscale_status status) {
  if (status != GPUSCALE_OK) throw Error(status, gpuscale_last_error());
}

// A zeroed C struct with its struct_size set.
template <class Struct>
Struct sized() {
  Struct value{};
  value.struct_size = sizeof(Struct);
  return value;
}

namespace detail {

template <class Object, void (*kDestroy)(Object*)>
class Handle {
 public:
  [[nodiscard]] Object* get() const { return object_.get(); }

 protected:
  template <class Create, class... Arguments>
  explicit Handle(Create create, Arguments... arguments) {
    Object* object = nullptr;
    check(create(arguments..., &object));
    object_.reset(object);
  }

 private:
  struct Destroy {
    void operator()(Object* object) const { kDestroy(object); }
  };
  std::unique_ptr<Object, Destroy> object_;
};

}  // namespace detail

class Options : public detail::Handle<gpuscale_options, gpuscale_options_destroy> {
 public:
  Options() : Handle(gpuscale_options_create) {}
  Options(std::initializer_list<std::pair<std::string, std::string>> values) : Options() {
    for (const auto& [name, value] : values) set(name, value);
  }

  Options(const Options& other) : Handle(gpuscale_options_copy, other.get()) {}
  Options(Options&&) = default;
  Options& operator=(const Options& other) { return *this = Options(other); }
  Options& operator=(Options&&) = default;
  ~Options() = default;

  Options& set(const std::string& name, const std::string& value) {
    check(gpuscale_options_set(get(), name.c_str(), value.c_str()));
    return *this;
  }

  Options& set_numbers(const std::string& name, const std::vector<double>& numbers) {
    check(gpuscale_options_set_numbers(get(), name.c_str(), numbers.data(), numbers.size()));
    return *this;
  }

  Options& unset(const std::string& name) {
    check(gpuscale_options_unset(get(), name.c_str()));
    return *this;
  }

  [[nodiscard]] gpuscale_value value(const std::string& name) const {
    auto parsed = sized<gpuscale_value>();
    check(gpuscale_options_get(get(), name.c_str(), &parsed));
    return parsed;
  }

  [[nodiscard]] bool has(const std::string& name) const { return value(name).is_given != 0; }
};

// `format` must outlive the result.
inline gpuscale_image make_image(const char* format, int width, int height) {
  auto image = sized<gpuscale_image>();
  image.format = format;
  image.width = width;
  image.height = height;
  return image;
}

inline gpuscale_format_info describe_format(const char* name) {
  auto info = sized<gpuscale_format_info>();
  check(gpuscale_format_describe(name, &info));
  return info;
}

inline std::vector<gpuscale_plane_size> plane_sizes(const gpuscale_image& image) {
  std::vector<gpuscale_plane_size> planes(GPUSCALE_MAX_PLANES);
  check(gpuscale_image_planes(&image, planes.data()));
  while (planes.back().rows == 0) planes.pop_back();
  return planes;
}

inline gpuscale_image with_assumed_tags(gpuscale_image image) {
  check(gpuscale_image_assume_tags(&image));
  return image;
}

inline gpuscale_image derive_output(const gpuscale_image& source, const Options& options) {
  auto output = sized<gpuscale_image>();
  check(gpuscale_derive_output(&source, options.get(), &output));
  return output;
}

inline bool keeps_light(const gpuscale_image& source, const Options& options) {
  int32_t keeps = 0;
  check(gpuscale_keeps_light(&source, options.get(), &keeps));
  return keeps != 0;
}

inline std::vector<gpuscale_gpu_info> list_gpus() {
  int32_t count = 0;
  check(gpuscale_gpu_count(&count));
  std::vector<gpuscale_gpu_info> gpus;
  for (int32_t index = 0; index < count; ++index) {
    check(gpuscale_gpu_describe(index, &gpus.emplace_back(sized<gpuscale_gpu_info>())));
  }
  return gpus;
}

class Device : public detail::Handle<gpuscale_device, gpuscale_device_destroy> {
 public:
  explicit Device(const Options& options = {}) : Handle(gpuscale_device_open, options.get()) {}
  explicit Device(CUctx_st* context, const Options& options = {})
      : Handle(gpuscale_device_wrap, context, options.get()) {}

  [[nodiscard]] gpuscale_backend backend() const { return gpuscale_device_backend(get()); }
  [[nodiscard]] CUctx_st* context() const { return gpuscale_device_context(get()); }
  [[nodiscard]] const char* fallback_reason() const {
    return gpuscale_device_fallback_reason(get());
  }

  void convert(const gpuscale_image& source, const gpuscale_frame& source_frame,
               const gpuscale_image& output, const gpuscale_frame& output_frame,
               const Options& options = {}, CUstream_st* stream = nullptr) const {
    check(gpuscale_convert(get(), &source, &source_frame, &output, &output_frame, options.get(),
                           stream));
  }

  void convert_batch(std::span<const gpuscale_convert_job> jobs, const Options& options = {},
                     CUstream_st* stream = nullptr) const {
    check(gpuscale_convert_batch(get(), jobs.data(), jobs.size(), options.get(), stream));
  }

  void copy(const gpuscale_image& image, const gpuscale_frame& from, const gpuscale_frame& to,
            CUstream_st* stream = nullptr) const {
    check(gpuscale_copy(get(), &image, &from, &to, stream));
  }

  void blend(const gpuscale_image& image, const gpuscale_frame& frame,
             const gpuscale_image& overlay, const gpuscale_frame& overlay_frame, int left, int top,
             CUstream_st* stream = nullptr) const {
    check(gpuscale_blend(get(), &image, &frame, &overlay, &overlay_frame, left, top, stream));
  }

  [[nodiscard]] uint64_t free_bytes() const {
    uint64_t bytes = 0;
    check(gpuscale_device_free_bytes(get(), &bytes));
    return bytes;
  }
};

// With no crop or flip of its own. All four must last until the job is run.
inline gpuscale_convert_job make_convert_job(const gpuscale_image& source,
                                             const gpuscale_frame& source_frame,
                                             const gpuscale_image& output,
                                             const gpuscale_frame& output_frame) {
  auto job = sized<gpuscale_convert_job>();
  job.source = &source;
  job.source_frame = &source_frame;
  job.output = &output;
  job.output_frame = &output_frame;
  return job;
}

class Buffer : public detail::Handle<gpuscale_buffer, gpuscale_buffer_destroy> {
 public:
  Buffer(const Device& device, gpuscale_memory memory, size_t bytes)
      : Handle(gpuscale_buffer_create, device.get(), memory, bytes) {}

  // Sets `frame` to the picture's place in it.
  Buffer(const Device& device, gpuscale_memory memory, const gpuscale_image& image,
         gpuscale_frame& frame)
      : Handle(gpuscale_buffer_create_frame, device.get(), memory, &image,
               &(frame = sized<gpuscale_frame>())) {}

  static Buffer borrow(const Device& device, size_t bytes) { return {device, bytes}; }

  [[nodiscard]] void* data() const { return gpuscale_buffer_data(get()); }

 private:
  Buffer(const Device& device, size_t bytes)
      : Handle(gpuscale_buffer_borrow, device.get(), bytes) {}
};

class Stream : public detail::Handle<gpuscale_stream, gpuscale_stream_destroy> {
 public:
  explicit Stream(const Device& device) : Handle(gpuscale_stream_create, device.get()) {}

  [[nodiscard]] CUstream_st* handle() const { return gpuscale_stream_handle(get()); }
};

class Event : public detail::Handle<gpuscale_event, gpuscale_event_destroy> {
 public:
  explicit Event(const Device& device) : Handle(gpuscale_event_create, device.get()) {}

  void record(CUstream_st* stream) { check(gpuscale_event_record(get(), stream)); }
  void wait() const { check(gpuscale_event_wait(get())); }
  void queue_wait(CUstream_st* stream) const { check(gpuscale_event_queue_wait(get(), stream)); }

  [[nodiscard]] bool is_done() const {
    int32_t is_done = 0;
    check(gpuscale_event_is_done(get(), &is_done));
    return is_done != 0;
  }
};

class Plan : public detail::Handle<gpuscale_plan, gpuscale_plan_destroy> {
 public:
  Plan(const Device& device, const gpuscale_image& source, const gpuscale_image& output,
       const Options& options = {})
      : Handle(gpuscale_plan_create, device.get(), &source, &output, options.get()) {}

  static Plan lookup(const Device& device, const gpuscale_image& source,
                     const gpuscale_image& output, const Options& options = {}) {
    return {gpuscale_plan_lookup, device.get(), &source, &output, options.get()};
  }

  [[nodiscard]] gpuscale_path path() const { return gpuscale_plan_path(get()); }
  [[nodiscard]] std::string text() const { return gpuscale_plan_text(get()); }

  void run(const gpuscale_frame& source, const gpuscale_frame& output,
           CUstream_st* stream = nullptr) const {
    check(gpuscale_run(get(), &source, &output, stream));
  }

  void run_with(const gpuscale_frame& source, const gpuscale_frame& output,
                const gpuscale_run_values& values, CUstream_st* stream = nullptr) const {
    check(gpuscale_run_with(get(), &source, &output, &values, stream));
  }

 private:
  Plan(decltype(&gpuscale_plan_create) create, const gpuscale_device* device,
       const gpuscale_image* source, const gpuscale_image* output, const gpuscale_options* options)
      : Handle(create, device, source, output, options) {}
};

// All three must last until the job is run.
inline gpuscale_run_job make_run_job(const Plan& plan, const gpuscale_frame& source,
                                     const gpuscale_frame& output) {
  return {sizeof(gpuscale_run_job), plan.get(), &source, &output};
}

inline void run_batch(std::span<const gpuscale_run_job> jobs, CUstream_st* stream = nullptr) {
  check(gpuscale_run_batch(jobs.data(), jobs.size(), stream));
}

inline gpuscale_jpeg_info read_jpeg_header(std::span<const uint8_t> file,
                                           const Options& options = {}) {
  auto info = sized<gpuscale_jpeg_info>();
  check(gpuscale_jpeg_read_header(file.data(), file.size(), options.get(), &info));
  return info;
}

inline std::vector<uint8_t> read_jpeg_icc(std::span<const uint8_t> file,
                                          const gpuscale_jpeg_info& info) {
  std::vector<uint8_t> profile(info.icc_bytes);
  check(gpuscale_jpeg_read_icc(file.data(), file.size(), profile.data(), profile.size()));
  return profile;
}

// `output` must last until the job is started.
inline gpuscale_jpeg_job make_jpeg_job(std::span<const uint8_t> file, gpuscale_jpeg_pixels pixels,
                                       const gpuscale_frame& output) {
  return {sizeof(gpuscale_jpeg_job), file.data(), file.size(), pixels, &output};
}

class JpegDecoder : public detail::Handle<gpuscale_jpeg_decoder, gpuscale_jpeg_decoder_destroy> {
 public:
  explicit JpegDecoder(const Device& device, const Options& options = {})
      : Handle(gpuscale_jpeg_decoder_create, device.get(), options.get()) {}

  void start(std::span<const gpuscale_jpeg_job> jobs, CUstream_st* stream = nullptr) {
    check(gpuscale_jpeg_start(get(), jobs.data(), jobs.size(), stream));
  }

  // Whether every job went well. A job that did not throws nothing: see its outcome.
  [[nodiscard]] bool finish() { return gpuscale_jpeg_finish(get()) == GPUSCALE_OK; }

  [[nodiscard]] gpuscale_jpeg_outcome outcome(size_t job) const {
    auto outcome = sized<gpuscale_jpeg_outcome>();
    check(gpuscale_jpeg_outcome_of(get(), job, &outcome));
    return outcome;
  }

  // One file, from start to finish. Throws if it fails.
  void decode(const gpuscale_jpeg_job& job, CUstream_st* stream = nullptr) {
    start({&job, 1}, stream);
    check(gpuscale_jpeg_finish(get()));
  }
};

class JpegEncoder : public detail::Handle<gpuscale_jpeg_encoder, gpuscale_jpeg_encoder_destroy> {
 public:
  explicit JpegEncoder(const Device& device, const Options& options = {})
      : Handle(gpuscale_jpeg_encoder_create, device.get(), options.get()) {}

  void start(std::span<const gpuscale_jpeg_encoding> jobs, CUstream_st* stream = nullptr) {
    check(gpuscale_jpeg_encode_start(get(), jobs.data(), jobs.size(), stream));
  }

  // Whether every job went well. A job that did not throws nothing: see its outcome.
  [[nodiscard]] bool finish() { return gpuscale_jpeg_encode_finish(get()) == GPUSCALE_OK; }

  [[nodiscard]] gpuscale_jpeg_outcome outcome(size_t job) const {
    auto outcome = sized<gpuscale_jpeg_outcome>();
    check(gpuscale_jpeg_encode_outcome_of(get(), job, &outcome));
    return outcome;
  }

  // One picture, from start to finish. Returns the file's size, or throws.
  size_t encode(const gpuscale_jpeg_encoding& job, CUstream_st* stream = nullptr) {
    start({&job, 1}, stream);
    check(gpuscale_jpeg_encode_finish(get()));
    return outcome(0).bytes;
  }
};

}  // namespace gpuscale
