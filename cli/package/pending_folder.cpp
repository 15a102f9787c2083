#include "package/pending_folder.hpp"

#include <fcntl.h>
#include <fnmatch.h>

#include <cstdio>
#include <stdexcept>
#include <utility>

#include "base/descriptor.hpp"
#include "write/replacing.hpp"

namespace gpuscale::cli {
namespace fs = std::filesystem;
namespace {

bool is_renditions_file(const fs::directory_entry& entry) {
  constexpr const char* kPattern =
      "@(video|audio|subtitles)+([0-9])@(-init.mp4|-+([0-9]).m4s|.m3u8|.vtt)";
  return entry.is_regular_file() &&
         fnmatch(kPattern, entry.path().filename().c_str(), FNM_EXTMATCH) == 0;
}

}  // namespace

PendingFolder::PendingFolder(fs::path path, const OutputRules& rules)
    : destination_(std::move(path)),
      rules_(rules),
      failure_("cannot write " + destination_.string()),
      temporary_(temporary_beside(destination_)),
      files_(fs::path(temporary_.path()) / "new") {
  check_replaceable();
  check_errno(mkdir(temporary_.path().c_str(), 0700), failure_);
  check_errno(mkdir(files_.c_str(), 0777), failure_);
}

// Only an earlier package is ever deleted.
void PendingFolder::check_replaceable() const {
  const fs::file_status status = fs::symlink_status(destination_);
  if (!fs::exists(status)) return;
  if (rules_.on_existing == OnExisting::kRefuse)
    throw std::runtime_error(failure_ + ": it exists; add --overwrite or --skip-existing");
  if (!fs::is_directory(status)) throw std::runtime_error(failure_ + ": it is not a folder");
  for (const fs::directory_entry& entry : fs::directory_iterator(destination_)) {
    if (!is_renditions_file(entry) || rules_.inputs.contains(id_of(entry).value_or(FileId()))) {
      throw std::runtime_error(failure_ + ": replacing it would delete " +
                               entry.path().filename().string());
    }
  }
}

File PendingFolder::create(const std::string& name) const {
  return open_file(files_ / name, AVIO_FLAG_WRITE, failure_);
}

void PendingFolder::close(File& file) const { check(avio_close(file.release()), failure_); }

bool PendingFolder::commit(const std::function<bool()>& publish) {
  check_replaceable();
  const fs::path aside = fs::path(temporary_.path()) / "old";
  struct stat old {};
  const bool replaces = stat(destination_.c_str(), &old) == 0;
  if (replaces) {
    const Descriptor folder(check_errno(open(files_.c_str(), O_RDONLY | O_DIRECTORY), failure_));
    inherit_access(folder.get(), destination_, old);
    check_errno(syncfs(folder.get()), failure_);
    check_errno(std::rename(destination_.c_str(), aside.c_str()), failure_);
  }
  bool has_name = false;
  const auto undo = [&] {
    if (has_name) std::rename(destination_.c_str(), files_.c_str());
    if (replaces) std::rename(aside.c_str(), destination_.c_str());
  };
  try {
    check_errno(std::rename(files_.c_str(), destination_.c_str()), failure_);
    has_name = true;
    if (publish()) return true;
  } catch (...) {
    undo();
    throw;
  }
  undo();
  return false;
}

}  // namespace gpuscale::cli
