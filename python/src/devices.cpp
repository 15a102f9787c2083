// Devices, their memory, and scaling.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"

namespace gpuscale::python {
namespace {

// A row for each picture: top, left, height, width, and its GPUSCALE_FLIP_ flags.
using Framings = HostArray<double, nb::shape<-1, 5>>;

void convert(const Device& device, const nb::tuple& sources, const nb::tuple& outputs,
             const Options& options, uintptr_t stream) {
  const std::vector<Picture> from = pictures_of(sources);
  const std::vector<Picture> to = pictures_of(outputs);
  const nb::gil_scoped_release released;
  for (size_t index = 0; index < from.size(); ++index) {
    gpuscale_image output = derive_output(from[index].image, options);  // for its tags
    output.width = to.at(index).image.width;
    output.height = to[index].image.height;
    output.format = to[index].image.format;
    device.convert(from[index].image, from[index].frame, output, to[index].frame, options,
                   as_stream(stream));
  }
}

void convert_batch(const Device& device, const nb::tuple& sources, const nb::tuple& outputs,
                   const std::optional<Framings>& framings, const Options& options,
                   uintptr_t stream) {
  const std::vector<Picture> from = pictures_of(sources);
  const std::vector<Picture> to = pictures_of(outputs);
  const nb::gil_scoped_release released;
  std::vector<gpuscale_convert_job> jobs;
  for (size_t index = 0; index < from.size(); ++index) {
    gpuscale_convert_job& job = jobs.emplace_back(make_convert_job(
        from[index].image, from[index].frame, to.at(index).image, to[index].frame));
    if (!framings) continue;
    job.crop_top = (*framings)(index, 0);
    job.crop_left = (*framings)(index, 1);
    job.crop_height = (*framings)(index, 2);
    job.crop_width = (*framings)(index, 3);
    job.flip = static_cast<int32_t>((*framings)(index, 4));
  }
  device.convert_batch(jobs, options, as_stream(stream));
}

void copy(const Device& device, const nb::tuple& sources, const nb::tuple& outputs,
          uintptr_t stream) {
  const std::vector<Picture> from = pictures_of(sources);
  const std::vector<Picture> to = pictures_of(outputs);
  const nb::gil_scoped_release released;
  for (size_t index = 0; index < from.size(); ++index)
    device.copy(from[index].image, from[index].frame, to.at(index).frame, as_stream(stream));
}

void bind_descriptions(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def(
          "set",
          [](Options& options, const std::string& name, const std::string& value) {
            options.set(name, value);
          },
          WithoutGil());
  module.def(
      "derive_output", [](const char* format, int width, int height, const Options& options) {
        const gpuscale_image output = derive_output(make_image(format, width, height), options);
        return std::tuple(std::string(output.format), output.width, output.height);
      });
  module.def("plane_sizes", [](const char* format, int width, int height) {
    std::vector<std::pair<size_t, size_t>> sizes;
    for (const gpuscale_plane_size& plane : plane_sizes(make_image(format, width, height)))
      sizes.emplace_back(plane.rows, plane.row_bytes);
    return sizes;
  });
  module.def("describe_format", [](const char* format) {
    const gpuscale_format_info info = describe_format(format);
    return std::pair(info.sample, info.depth);
  });
}

}  // namespace

std::vector<Picture> pictures_of(const nb::tuple& pictures) {
  const auto* format = nb::cast<const char*>(pictures[0]);
  const auto table = nb::cast<Table>(pictures[1]);
  const auto is_on_gpu = nb::cast<bool>(pictures[2]);
  const auto origin = nb::cast<int64_t>(pictures[3]);
  std::vector<Picture> all;
  all.reserve(table.shape(0));
  while (all.size() < table.shape(0))
    all.emplace_back(format, table, all.size(), is_on_gpu, origin);
  return all;
}

void bind_devices(nb::module_& module) {
  bind_descriptions(module);
  module.def(
      "count_gpus", [] { return list_gpus().size(); }, WithoutGil());

  nb::class_<Device>(module, "Device")
      .def(nb::init<const Options&>(), WithoutGil())
      .def_prop_ro("fallback_reason",
                   [](const Device& device) -> std::optional<std::string> {
                     const char* reason = device.fallback_reason();
                     return reason != nullptr ? std::optional<std::string>(reason) : std::nullopt;
                   })
      .def_prop_ro("is_gpu", [](const Device& device) { return device.context() != nullptr; })
      .def("borrow", Buffer::borrow, WithoutGil())
      .def("convert", convert)
      .def("convert_batch", convert_batch, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
           nb::arg())
      .def("copy", copy);

  nb::class_<Buffer>(module, "Buffer").def_prop_ro("address", [](const Buffer& buffer) {
    return reinterpret_cast<uintptr_t>(buffer.data());
  });

  nb::class_<Stream>(module, "Stream")
      .def(nb::init<const Device&>(), WithoutGil())
      .def_prop_ro("handle", [](const Stream& stream) {
        return reinterpret_cast<uintptr_t>(stream.handle());
      });

  nb::class_<Event>(module, "Event")
      .def(nb::init<const Device&>())
      .def(
          "record", [](Event& event, uintptr_t stream) { event.record(as_stream(stream)); },
          WithoutGil())
      .def(
          "queue_wait",
          [](const Event& event, uintptr_t stream) { event.queue_wait(as_stream(stream)); },
          WithoutGil())
      .def("is_done", &Event::is_done)
      .def("wait", &Event::wait, WithoutGil());
}

}  // namespace gpuscale::python
