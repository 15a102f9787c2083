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

  std::string extension{};  // for {ext}, if its own type cannot be written

  [[nodiscard]] std::filesystem::path folder() const;
};

// By the name alone: whether the GPU can do more for it than to scale it.
bool may_need_gpu(const std::filesystem::path& path);

// Is told of each input as soon as it is found.
using OnInput = std::function<void(const std::filesystem::path&)>;

// Each input once, sorted by bytes, so that every machine has the same list.
// A search does not go down into `outputs`.
std::vector<InputPath> list_inputs(const Settings& settings, const std::filesystem::path& outputs,
                                   const Warn& warn, const OnInput& on_input);

}  // namespace gpuscale::cli
