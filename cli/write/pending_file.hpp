#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "base/av.hpp"
#include "base/descriptor.hpp"
#include "base/interrupt.hpp"
#include "write/output_rules.hpp"

namespace gpuscale::cli {

// A file that gets its name only once it is whole, and otherwise leaves nothing behind.
class PendingFile {
 public:
  // A link is written through. "-" is standard output, which cannot wait. The rules must
  // outlive the file.
  PendingFile(const std::filesystem::path& path, const OutputRules& rules);

  [[nodiscard]] AVIOContext* io() const { return file_.get(); }

  // Where it is while it is written. Both are empty for standard output.
  [[nodiscard]] std::string url() const { return temporary_ ? "file:" + temporary_->path() : ""; }
  [[nodiscard]] std::filesystem::path folder() const;

  // How a message about this file starts.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  // Throws if any write has failed.
  void close();

  // Gives the closed file its name. False if another process was first, and that is to be skipped.
  bool commit();

 private:
  bool take_name();

  std::string failure_;
  const OutputRules& rules_;
  std::filesystem::path destination_;
  std::unique_ptr<TemporaryName> temporary_;  // null for standard output
  Descriptor descriptor_;
  File file_;
};

}  // namespace gpuscale::cli
