#include "files.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>

#include <atomic>
#include <fstream>
#include <future>

namespace gpuscale::python {
namespace {

std::vector<uint8_t> read_whole(const std::filesystem::path& path) {
  constexpr uintmax_t kMostBytes = uintmax_t{2} << 30;
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw std::system_error(error);
  if (size > kMostBytes) throw std::runtime_error("the file is over the limit of 2 GiB");
  std::vector<uint8_t> bytes(size);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category());
  if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
    throw std::runtime_error("the file cannot be read to its end");
  return bytes;
}

void open(Files::File& file) {
  try {
    if (file.path) file.bytes = file.read = read_whole(*file.path);
    file.info = read_jpeg_header(file.bytes);
  } catch (const std::runtime_error& error) {
    file.fault = error.what();
  }
}

nb::bytes sizes_of(const Files& files) {
  std::vector<int64_t> sizes;
  for (const Files::File& file : files.all())
    sizes.insert(sizes.end(), {file.info.height, file.info.width});
  return nb::bytes(sizes.data(), sizes.size() * sizeof(int64_t));
}

std::map<size_t, std::string> faults_of(const Files& files) {
  std::map<size_t, std::string> faults;
  for (size_t index = 0; index < files.all().size(); ++index) {
    if (!files.at(index).fault.empty()) faults[index] = files.at(index).fault;
  }
  return faults;
}

nb::bytes as_bytes(const void* data, size_t size) { return nb::bytes(size != 0 ? data : "", size); }

nb::tuple header_of(const Files& files, size_t index) {
  const Files::File& file = files.at(index);
  const gpuscale_jpeg_info& info = file.info;
  const auto profile =
      info.icc_bytes != 0 ? read_jpeg_icc(file.bytes, info) : std::vector<uint8_t>();
  return nb::make_tuple(info.height, info.width, info.color, info.progressive != 0,
                        info.orientation, as_bytes(info.exif, info.exif_bytes),
                        as_bytes(profile.data(), profile.size()));
}

}  // namespace

Files::Files(nb::tuple items) : items_(std::move(items)), files_(items_.size()) {
  size_t paths = 0;
  for (size_t index = 0; index < files_.size(); ++index) {
    if (const nb::object item = items_[index]; nb::isinstance<nb::bytes>(item)) {
      const auto bytes = nb::borrow<nb::bytes>(item);
      files_[index].bytes = {static_cast<const uint8_t*>(bytes.data()), bytes.size()};
    } else {
      files_[index].path = nb::cast<std::filesystem::path>(item);
      ++paths;
    }
  }
  const nb::gil_scoped_release released;
  std::atomic<size_t> next = 0;
  const auto open_some = [&] {
    for (size_t index = next++; index < files_.size(); index = next++) open(files_[index]);
  };
  constexpr size_t kPathsForAThread = 16;
  constexpr size_t kMostHelpers = 7;
  std::vector<std::future<void>> helpers(std::min(paths / kPathsForAThread, kMostHelpers));
  for (auto& helper : helpers) helper = std::async(std::launch::async, open_some);
  open_some();
  for (auto& helper : helpers) helper.get();
}

void bind_files(nb::module_& module) {
  nb::class_<Files>(module, "Files")
      .def(nb::init<nb::tuple>())
      .def("sizes", sizes_of)
      .def("faults", faults_of)
      .def("header", header_of)
      .def("content", [](const Files& files, size_t index) {
        return as_bytes(files.at(index).bytes.data(), files.at(index).bytes.size());
      });
}

}  // namespace gpuscale::python
