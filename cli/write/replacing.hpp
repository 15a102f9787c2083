// What a file and a folder both need to take the place of another.
#pragma once

#include <sys/stat.h>

#include <filesystem>

namespace gpuscale::cli {

// In the same folder, because a rename cannot cross file systems.
std::filesystem::path temporary_beside(const std::filesystem::path& destination);

// Lets those read the open `file` who could read the old one, and nobody else.
void inherit_access(int file, const std::filesystem::path& old_path, const struct stat& old);

}  // namespace gpuscale::cli
