#include "driver/scenarios.hpp"

#include <array>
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

gpuscale_status scale(const char* format, const NamedValues& values, std::vector<uint8_t>& output) {
  static std::array<uint8_t, kScenarioBytes> pixels;
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<uint8_t>(i * i / 7);
  gpuscale_image source{};
  source.struct_size = sizeof source;
  source.format = format;
  source.width = source.height = kSide;
  gpuscale_image result = source;
  const gpuscale_frame from = frame_at(pixels.data());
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

Scenario scaling(const char* name, const char* format, const std::string& options) {
  return {name, options.find("backend=cpu") == std::string::npos,
          [format, values = split_pairs(options)](std::vector<uint8_t>& output) {
            return scale(format, values, output);
          }};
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
          scaling("cpu", "nv12", "size=24x20 backend=cpu threads=2"),
          scaling("cpu_two_stages", "yuva420p", two_stages + "backend=cpu threads=2"),
          decoding("jpeg", "cuda"),
          decoding("cpu_jpeg", "cpu")};
}

}  // namespace gpuscale::test
