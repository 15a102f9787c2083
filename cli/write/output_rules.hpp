#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

namespace gpuscale::cli {

// The same for every name of one file. Empty if there is no such file.
using FileId = std::pair<uint64_t, uint64_t>;
std::optional<FileId> id_of(const std::filesystem::path& path);

enum class OnExisting { kRefuse, kOverwrite, kSkip };

// The files that this run has written. Names that differ may still come to be one file, and only
// the work itself shows what {width} and {frame} will be. Threads may share it.
class WrittenFiles {
 public:
  // Throws if the path is one of them.
  void check(const std::filesystem::path& path) const;

  // The same, and then it calls `name`, which says whether it has made the file.
  bool add(const std::filesystem::path& path, const std::function<bool()>& name);

 private:
  mutable std::recursive_mutex mutex_;
  std::set<FileId> ids_;
};

// What may be written where.
struct OutputRules {
  OnExisting on_existing = OnExisting::kRefuse;
  bool makes_folders = false;
  std::set<FileId> inputs{};
  std::unique_ptr<WrittenFiles> written = std::make_unique<WrittenFiles>();

  // False for a file that is to be skipped. Throws if it must not be written, or cannot be.
  [[nodiscard]] bool wants(const std::filesystem::path& path) const;
};

}  // namespace gpuscale::cli
