#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/av.hpp"
#include "base/interrupt.hpp"
#include "write/output_rules.hpp"

namespace gpuscale::cli {

// The folder of a package's segments. It gets its name only once it is whole, and otherwise leaves
// nothing behind.
class PendingFolder {
 public:
  // Throws if a folder of that name is there and may not be replaced. The rules must outlive it.
  PendingFolder(std::filesystem::path path, const OutputRules& rules);

  // For any thread.
  [[nodiscard]] File create(const std::string& name) const;
  void close(File& file) const;

  // How a message about this folder starts.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  // Takes its name, and then calls `publish`. If that throws or says false, all is as it was.
  bool commit(const std::function<bool()>& publish);

 private:
  void check_replaceable() const;

  std::filesystem::path destination_;
  const OutputRules& rules_;
  std::string failure_;
  TemporaryName temporary_;  // it holds the new folder, and at the end the old
  std::filesystem::path files_;
};

}  // namespace gpuscale::cli
