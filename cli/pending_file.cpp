#include "pending_file.hpp"

#include <random>
#include <system_error>
#include <utility>

namespace gpuscale::cli {
namespace fs = std::filesystem;
namespace {

// In the same folder, because a rename cannot cross file systems.
fs::path temporary_beside(const fs::path& destination) {
  std::random_device random;
  const auto tag = std::uniform_int_distribution<uint64_t>()(random);
  return destination.parent_path() / (".gpuscale-" + std::to_string(tag) + ".part");
}

}  // namespace

PendingFile::PendingFile(fs::path destination)
    : destination_(std::move(destination)),
      temporary_(temporary_beside(destination_)),
      failure_("cannot write " + destination_.string()) {
  std::error_code unreadable;  // opening the file reports this better
  const fs::file_status status = fs::status(destination_, unreadable);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    throw std::runtime_error(failure_ + ": it is not a regular file");
  }
  file_ = open_file(temporary_, AVIO_FLAG_WRITE, failure_);
}

PendingFile::~PendingFile() {
  file_.reset();
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void PendingFile::commit() {
  check(avio_close(file_.release()), failure_);
  std::error_code error;
  fs::rename(temporary_, destination_, error);
  if (error) throw std::system_error(error, failure_);
}

}  // namespace gpuscale::cli
