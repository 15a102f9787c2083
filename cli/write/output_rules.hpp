#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <utility>

namespace gpuscale::cli {

// The same for every name of one file. Empty if there is no such file.
using FileId = std::pair<uint64_t, uint64_t>;
std::optional<FileId> id_of(const std::filesystem::path& path);

enum class OnExisting { kRefuse, kOverwrite, kSkip };

// What may be written where.
struct OutputRules {
  OnExisting on_existing = OnExisting::kRefuse;
  bool makes_folders = false;
  std::set<FileId> inputs{};

  // False for a file that is to be skipped. Throws if it must not be written, or cannot be.
  [[nodiscard]] bool wants(const std::filesystem::path& path) const;
};

}  // namespace gpuscale::cli
