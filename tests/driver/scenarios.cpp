#include "driver/scenarios.hpp"

#include <array>
#include <gpuscale/gpuscale.hpp>
#include <memory>

#include "hosts/harness/jpeg.hpp"
#include "support/tags.hpp"

namespace gpuscale::test {
namespace {

constexpr int kSide = 32;
constexpr ptrdiff_t kPitch = 256;

// The C++ wrapper would allocate to throw.
class Steps {
 public:
  template <class Call, class... Arguments>
  void then(Call call, Arguments... arguments) {
    if (status_ == GPUSCALE_OK) status_ = call(arguments...);
  }

  template <class Object, class Create, class... Arguments>
  auto make(void (*destroy)(Object*), Create create, Arguments... arguments) {
    Object* object = nullptr;
    then(create, arguments..., &object);
    return std::unique_ptr<Object, void (*)(Object*)>(object, destroy);
  }

  auto make_options(const NamedValues& values) {
    auto options = make(gpuscale_options_destroy, gpuscale_options_create);
    for (const auto& [name, value] : values) {
      then(gpuscale_options_set, options.get(), name.c_str(), value.c_str());
    }
    return options;
  }

  gpuscale_status status() const { return status_; }

 private:
  gpuscale_status status_ = GPUSCALE_OK;
};

gpuscale_frame frame_at(uint8_t* data) {
  gpuscale_frame frame{sizeof frame, {}, {}, GPUSCALE_MEMORY_HOST};
  for (int plane = 0; plane < GPUSCALE_MAX_PLANES; ++plane) {
    frame.data[plane] = data + plane * kSide * kPitch;
    frame.pitch[plane] = kPitch;
  }
  return frame;
}

gpuscale_frame patterned_frame() {
  static std::array<uint8_t, kScenarioBytes> pixels;
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<uint8_t>(i * i / 7);
  return frame_at(pixels.data());
}

gpuscale_status scale(const char* format, const NamedValues& values, std::vector<uint8_t>& output) {
  const gpuscale_image source = make_image(format, kSide, kSide);
  gpuscale_image result = source;
  const gpuscale_frame from = patterned_frame();
  const gpuscale_frame to = frame_at(output.data());

  Steps steps;
  const auto options = steps.make_options(values);
  const auto device = steps.make(gpuscale_device_destroy, gpuscale_device_open, options.get());
  steps.then(gpuscale_derive_output, &source, options.get(), &result);
  const auto plan = steps.make(gpuscale_plan_destroy, gpuscale_plan_create, device.get(), &source,
                               &result, options.get());
  const gpuscale_run_job job{sizeof job, plan.get(), &from, &to};
  steps.then(gpuscale_run, plan.get(), &from, &to, nullptr);
  steps.then(gpuscale_run_batch, &job, 1, nullptr);
  steps.then(gpuscale_convert, device.get(), &source, &from, &result, &to, options.get(), nullptr);
  return steps.status();
}

// Through the library's own buffers, stream and event, as a host with no CUDA code would.
gpuscale_status scale_batch(const NamedValues& values, std::vector<uint8_t>& output) {
  const gpuscale_image source = make_image("rgb24", kSide, kSide);
  const gpuscale_image result = make_image("gbrpf16", 24, 20);
  const gpuscale_frame given = patterned_frame();
  const gpuscale_frame wanted = frame_at(output.data());
  auto from = sized<gpuscale_frame>();
  auto to = sized<gpuscale_frame>();

  Steps steps;
  const auto options = steps.make_options(values);
  const auto device = steps.make(gpuscale_device_destroy, gpuscale_device_open, options.get());
  if (!device) return steps.status();
  const bool is_gpu = gpuscale_device_backend(device.get()) == GPUSCALE_BACKEND_CUDA;
  const auto make_buffer = [&](const gpuscale_image& image, gpuscale_frame& frame) {
    return steps.make(gpuscale_buffer_destroy, gpuscale_buffer_create_frame, device.get(),
                      is_gpu ? GPUSCALE_MEMORY_DEVICE : GPUSCALE_MEMORY_HOST, &image, &frame);
  };
  const std::array buffers{make_buffer(source, from), make_buffer(result, to)};
  const auto stream = steps.make(gpuscale_stream_destroy, gpuscale_stream_create, device.get());
  const auto event = steps.make(gpuscale_event_destroy, gpuscale_event_create, device.get());
  CUstream_st* const handle = stream ? gpuscale_stream_handle(stream.get()) : nullptr;

  gpuscale_convert_job job = make_convert_job(source, from, result, to);
  job.crop_width = 9;
  job.crop_height = 30;
  steps.then(gpuscale_copy, device.get(), &source, &given, &from, handle);
  steps.then(gpuscale_convert_batch, device.get(), &job, 1, options.get(), handle);
  steps.then(gpuscale_copy, device.get(), &result, &to, &wanted, handle);
  steps.then(gpuscale_event_record, event.get(), handle);
  steps.then(gpuscale_event_wait, event.get());
  return steps.status();
}

gpuscale_status decode(const std::array<std::string, 2>& files, const NamedValues& values,
                       std::vector<uint8_t>& output) {
  const gpuscale_frame frames[] = {frame_at(output.data()), frame_at(&output[kScenarioBytes / 2])};
  gpuscale_jpeg_job jobs[2];
  for (size_t i = 0; i < files.size(); ++i) {
    jobs[i] = {sizeof jobs[i], files[i].data(), files[i].size(), GPUSCALE_JPEG_RGB24, &frames[i]};
  }

  Steps steps;
  const auto options = steps.make_options(values);
  const auto device = steps.make(gpuscale_device_destroy, gpuscale_device_open, options.get());
  const auto decoder = steps.make(gpuscale_jpeg_decoder_destroy, gpuscale_jpeg_decoder_create,
                                  device.get(), options.get());
  steps.then(gpuscale_jpeg_start, decoder.get(), jobs, files.size(), nullptr);
  steps.then(gpuscale_jpeg_finish, decoder.get());
  return steps.status();
}

gpuscale_status encode(const NamedValues& values, std::vector<uint8_t>& output) {
  const gpuscale_frame frame = frame_at(&output[kScenarioBytes / 2]);
  std::fill(output.begin(), output.end(), 100);
  gpuscale_jpeg_encoding job{};
  job.struct_size = sizeof job;
  job.source = &frame;
  job.format = "rgb24";
  job.width = job.height = kSide;
  job.coding = GPUSCALE_JPEG_PROGRESSIVE;  // the stand-in runs no kernel, and so reports no size
  job.output = output.data();
  job.capacity = kScenarioBytes / 2;

  Steps steps;
  const auto options = steps.make_options(values);
  const auto device = steps.make(gpuscale_device_destroy, gpuscale_device_open, options.get());
  const auto encoder = steps.make(gpuscale_jpeg_encoder_destroy, gpuscale_jpeg_encoder_create,
                                  device.get(), options.get());
  steps.then(gpuscale_jpeg_encode_start, encoder.get(), &job, 1, nullptr);
  steps.then(gpuscale_jpeg_encode_finish, encoder.get());
  return steps.status();
}

Scenario encoding(const char* name, const std::string& backend) {
  return {name, backend == "cuda",
          [values = split_pairs("backend=" + backend)](std::vector<uint8_t>& output) {
            return encode(values, output);
          }};
}

Scenario scaling(const char* name, const char* format, const std::string& options) {
  return {name, options.find("backend=cpu") == std::string::npos,
          [format, values = split_pairs(options)](std::vector<uint8_t>& output) {
            return scale(format, values, output);
          }};
}

Scenario batching(const char* name, const std::string& backend) {
  return {name, backend == "cuda",
          [values = split_pairs("threads=2 fit=pad channel_scale=2,3,4 backend=" + backend)](
              std::vector<uint8_t>& output) { return scale_batch(values, output); }};
}

Scenario decoding(const char* name, const std::string& backend) {
  const std::array files{make_jpeg({kSide, kSide}), make_jpeg({kSide, kSide, GPUSCALE_JPEG_YCBCR, 2,
                                                               1, JpegCoding::kProgressive})};
  return {name, backend == "cuda",
          [files, values = split_pairs("threads=2 backend=" + backend)](
              std::vector<uint8_t>& output) { return decode(files, values, output); }};
}

}  // namespace

std::vector<Scenario> all_scenarios() {
  const std::string two_stages = "size=24x30 linear=1 fit=pad ";
  return {scaling("tensor_planes", "nv12", "size=24x20 path=tensor"),
          scaling("tensor_pixels", "nv12", "size=24x20 format=rgba path=tensor"),
          scaling("general", "p010", "size=24x20 format=nv12 path=general"),
          scaling("two_stages", "yuva420p", two_stages + "backend=cuda"),
          scaling("pillow", "rgb24", "size=24x20 match=pillow backend=cuda"),
          scaling("cpu", "nv12", "size=24x20 backend=cpu threads=2"),
          scaling("cpu_two_stages", "yuva420p", two_stages + "backend=cpu threads=2"),
          batching("batch", "cuda"),
          batching("cpu_batch", "cpu"),
          decoding("jpeg", "cuda"),
          decoding("cpu_jpeg", "cpu"),
          encoding("jpeg_encode", "cuda"),
          encoding("cpu_jpeg_encode", "cpu")};
}

}  // namespace gpuscale::test
