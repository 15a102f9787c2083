// What a program's environment needs for it to load the stand-ins.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "hosts/harness/process.hpp"

namespace gpuscale::test {

inline std::filesystem::path stand_in_driver_folder() { return build_folder() / "tests/driver"; }

// It needs the toolkit's header to be built, and is in no bundle.
inline bool has_stand_in_driver() {
  return std::filesystem::exists(stand_in_driver_folder() / "libcuda.so.1");
}

// As NAME=value. NVENC's is always loaded.
inline std::string stand_ins_variable(bool with_driver) {
  const char* others = std::getenv("LD_LIBRARY_PATH");
  return concat("LD_LIBRARY_PATH=", (build_folder() / "share/gpuscale/nvenc").string(),
                with_driver ? ':' + stand_in_driver_folder().string() : "",
                others != nullptr ? concat(":", others) : "");
}

}  // namespace gpuscale::test
