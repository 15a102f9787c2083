#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bindings.hpp"

namespace gpuscale::python {

// The bytes of a batch of files, and their JPEG headers.
class Files {
 public:
  struct File {
    std::optional<std::filesystem::path> path;
    std::vector<uint8_t> read;
    std::span<const uint8_t> bytes;
    gpuscale_jpeg_info info{};
    std::string fault;
  };

  // Each item is bytes, or a path as a str.
  explicit Files(nb::tuple items);

  [[nodiscard]] std::span<const File> all() const { return files_; }
  [[nodiscard]] const File& at(size_t index) const { return files_.at(index); }

 private:
  nb::tuple items_;  // which keeps the bytes
  std::vector<File> files_;
};

}  // namespace gpuscale::python
