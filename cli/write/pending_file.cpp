#include "write/pending_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "write/replacing.hpp"

namespace gpuscale::cli {
namespace fs = std::filesystem;
namespace {

// The last link may lead to a file that does not exist yet.
fs::path through_links(fs::path path, const std::string& failure) {
  constexpr int kMostLinks = 40;
  std::error_code unreadable;  // opening the file reports this better
  for (int links = 0; fs::is_symlink(path, unreadable); ++links) {
    if (links == kMostLinks) throw std::system_error(ELOOP, std::generic_category(), failure);
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

// Another process may have made the file since it was looked for. Returns an errno.
int rename_if_free(const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  if (errno != EINVAL && errno != ENOSYS) return errno;
  // NFS and some others lack that flag, and a few of those lack links too.
  if (link(from.c_str(), to.c_str()) == 0) return 0;
  if (id_of(to)) return EEXIST;
  return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

}  // namespace

PendingFile::PendingFile(const fs::path& path, const OutputRules& rules)
    : failure_("cannot write " + (path == "-" ? "to standard output" : path.string())),
      rules_(rules) {
  std::error_code error;
  if (rules.makes_folders && path.has_parent_path())
    fs::create_directories(path.parent_path(), error);
  if (error) throw std::system_error(error, failure_);
  if (path != "-") {
    destination_ = through_links(path, failure_);
    temporary_ = std::make_unique<TemporaryName>(temporary_beside(destination_));
    const mode_t mode = id_of(destination_) ? 0600 : 0666;  // the old file may be private
    descriptor_ = Descriptor(
        check_errno(open(temporary_->path().c_str(), O_WRONLY | O_CREAT | O_EXCL, mode), failure_));
  }
  file_ = open_file(temporary_ ? temporary_->path() : path.string(), AVIO_FLAG_WRITE, failure_);
}

fs::path PendingFile::folder() const {
  return temporary_ ? fs::absolute(destination_).parent_path() : fs::path();
}

void PendingFile::close() { check(avio_close(file_.release()), failure_); }

bool PendingFile::commit() {
  if (!temporary_) return true;
  struct stat old {};
  if (rules_.on_existing == OnExisting::kOverwrite && stat(destination_.c_str(), &old) == 0) {
    inherit_access(descriptor_.get(), destination_, old);
    // Or a power cut could leave neither the old file nor the new.
    check_errno(fsync(descriptor_.get()) == 0 || errno == EINVAL ? 0 : -1, failure_);
  }
  return rules_.written->add(destination_, [this] { return take_name(); });
}

bool PendingFile::take_name() {
  const std::string& whole = temporary_->path();
  if (rules_.on_existing == OnExisting::kOverwrite) {
    check_errno(std::rename(whole.c_str(), destination_.c_str()), failure_);
    return true;
  }
  const int error = rename_if_free(whole, destination_);
  if (error == 0) return true;
  if (error == EEXIST && rules_.on_existing == OnExisting::kSkip) return false;
  throw std::system_error(error, std::generic_category(), failure_);
}

}  // namespace gpuscale::cli
