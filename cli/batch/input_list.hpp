// Turns the command line's files, folders and list into the inputs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/av.hpp"
#include "command/settings.hpp"

namespace gpuscale::cli {

struct InputPath {
  std::string path;
  size_t below = 0;     // where the part after the folder that was named starts
  std::string error{};  // if it is a folder that could not be listed

  [[nodiscard]] std::filesystem::path folder() const;
};

// Each input once, sorted by bytes, so that every machine has the same list.
// A search does not go down into `outputs`.
std::vector<InputPath> list_inputs(const Settings& settings, const std::filesystem::path& outputs,
                                   const Warn& warn);

}  // namespace gpuscale::cli
