#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "files.hpp"

namespace gpuscale::python {
namespace {

bool is_machines_fault(const gpuscale_jpeg_outcome& outcome) {
  return outcome.status == GPUSCALE_ERROR_OUT_OF_MEMORY ||
         outcome.status == GPUSCALE_ERROR_DEVICE || outcome.status == GPUSCALE_ERROR_INTERNAL;
}

Error error_of(const gpuscale_jpeg_outcome& outcome) {
  return {static_cast<gpuscale_status>(outcome.status), outcome.message};
}

std::map<size_t, std::string> decode(JpegDecoder& decoder, const Files& files,
                                     const HostArray<int64_t, nb::ndim<1>>& indices,
                                     const nb::tuple& outputs, uintptr_t stream) {
  const std::vector<Picture> to = pictures_of(outputs);
  const nb::gil_scoped_release released;
  std::vector<gpuscale_jpeg_job> jobs;
  jobs.reserve(indices.size());
  for (size_t job = 0; job < indices.size(); ++job)
    jobs.push_back(
        make_jpeg_job(files.at(indices(job)).bytes, GPUSCALE_JPEG_RGB24, to.at(job).frame));
  decoder.start(jobs, as_stream(stream));
  std::map<size_t, std::string> faults;
  if (decoder.finish()) return faults;
  for (size_t job = 0; job < jobs.size(); ++job) {
    const gpuscale_jpeg_outcome outcome = decoder.outcome(job);
    if (is_machines_fault(outcome)) throw error_of(outcome);
    if (outcome.status != GPUSCALE_OK) faults[indices(job)] = outcome.message;
  }
  return faults;
}

// The jobs' own room is made here, and made again for those whose files turn out larger.
std::vector<std::unique_ptr<char[]>> encode_all(JpegEncoder& encoder,
                                                std::span<gpuscale_jpeg_encoding> jobs,
                                                CUstream_st* stream) {
  const nb::gil_scoped_release released;
  std::vector<std::unique_ptr<char[]>> files(jobs.size());
  for (bool has_room = false; !std::exchange(has_room, true);) {
    for (size_t index = 0; index < jobs.size(); ++index)
      jobs[index].output =
          (files[index] = std::make_unique_for_overwrite<char[]>(jobs[index].capacity)).get();
    encoder.start(jobs, stream);
    static_cast<void>(encoder.finish());
    for (size_t index = 0; index < jobs.size(); ++index) {
      const gpuscale_jpeg_outcome outcome = encoder.outcome(index);
      if (outcome.bytes > std::exchange(jobs[index].capacity, outcome.bytes)) {
        has_room = false;
      } else if (outcome.status != GPUSCALE_OK) {
        throw error_of(outcome);
      }
    }
  }
  return files;
}

nb::list encode(JpegEncoder& encoder, const std::vector<nb::tuple>& groups, int quality,
                int sampling, int coding, const nb::bytes& exif, const nb::bytes& profile,
                uintptr_t stream) {
  std::vector<Picture> pictures;
  for (const nb::tuple& group : groups)
    std::ranges::copy(pictures_of(group), std::back_inserter(pictures));
  std::vector<gpuscale_jpeg_encoding> jobs;
  for (const auto& [image, frame] : pictures) {
    gpuscale_jpeg_encoding& job = jobs.emplace_back(sized<gpuscale_jpeg_encoding>());
    job.source = &frame;
    job.format = image.format;
    job.width = image.width;
    job.height = image.height;
    job.quality = quality;
    job.sampling = sampling;
    job.coding = coding;
    job.exif = exif.data();
    job.exif_bytes = exif.size();
    job.icc_profile = profile.data();
    job.icc_bytes = profile.size();
    // Pages that are never written cost nothing.
    constexpr size_t kForHeaders = 4096;
    job.capacity =
        kForHeaders + exif.size() + profile.size() + size_t{1} * image.width * image.height;
  }
  const auto files = encode_all(encoder, jobs, as_stream(stream));
  nb::list results;
  for (size_t index = 0; index < jobs.size(); ++index)
    results.append(nb::bytes(files[index].get(), jobs[index].capacity));
  return results;
}

}  // namespace

void bind_jpeg(nb::module_& module) {
  nb::class_<JpegDecoder>(module, "Decoder")
      .def(nb::init<const Device&, const Options&>(), WithoutGil())
      .def("decode", decode);
  nb::class_<JpegEncoder>(module, "Encoder")
      .def(nb::init<const Device&, const Options&>(), WithoutGil())
      .def("encode", encode);
}

}  // namespace gpuscale::python
