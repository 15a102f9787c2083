#pragma once

#include <filesystem>
#include <string>

#include "av.hpp"

namespace gpuscale::cli {

// A file that gets its name only once it is whole, and otherwise leaves nothing behind.
class PendingFile {
 public:
  explicit PendingFile(std::filesystem::path destination);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  [[nodiscard]] AVIOContext* io() const { return file_.get(); }

  // How a message about this file starts.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  std::string failure_;
  File file_;
};

}  // namespace gpuscale::cli
