#include "batch/input_list.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <system_error>

#include "command/values.hpp"
#include "read/input.hpp"
#include "write/output_rules.hpp"

namespace gpuscale::cli {
namespace fs = std::filesystem;
namespace {

std::string read_all(const std::string& path, const std::string& failure) {
  const File file = open_file(path, AVIO_FLAG_READ, failure);
  std::string text;
  std::array<unsigned char, 4096> block{};
  for (int size = 0; (size = avio_read(file.get(), block.data(), block.size())) > 0;) {
    text.append(block.begin(), block.begin() + size);
  }
  check(file->error, failure);
  return text;
}

// The names in a file, or on standard input for "-": one a line, or each ended by a zero byte.
std::vector<std::string> read_name_list(const std::string& file) {
  constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
  const std::string failure = "cannot read the list " + file;
  std::string text = read_all(file, failure);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw AvError(failure + ": it is UTF-16; save it as UTF-8");
  }
  if (text.starts_with(kUtf8Mark)) text.erase(0, kUtf8Mark.size());

  const bool has_lines = text.find('\0') == std::string::npos;
  if (has_lines) std::ranges::replace(text, '\r', '\n');
  std::vector<std::string> names = split_list(text, has_lines ? '\n' : '\0');
  std::erase_if(names, [](const std::string& name) {
    return name.find_first_not_of(" \t") == std::string::npos;
  });
  return names;
}

// Folders also hold notes and sidecars. A file that is named as a picture or a video stays in
// whatever it holds, so that a broken one is reported.
bool is_picture_or_video(const fs::path& path) {
  constexpr const char* kExtensions =
      "jpg,jpeg,png,webp,tif,tiff,ppm,pgm,bmp,gif,exr,heic,heif,avif,jxl,"
      "mp4,m4v,mov,mkv,webm,avi,ts,mts,m2ts,mpg,mpeg,wmv,flv,y4m";
  if (av_match_ext(plain_name(path).c_str(), kExtensions) != 0) return true;
  try {
    return Input(path, {}).video().parameters->codec_id != AV_CODEC_ID_NONE;
  } catch (const AvError&) {
    return false;
  }
}

class Search {
 public:
  Search(const Settings& settings, const fs::path& outputs, const Warn& warn)
      : is_recursive_(settings.recursive), outputs_(id_of(outputs)), warn_(warn) {}

  void add(const std::string& name) {
    std::error_code unreadable;  // opening the file reports this better
    if (name != "-" && fs::is_directory(name, unreadable)) return add_folder(name);
    inputs_.push_back({name, name.size() - fs::path(name).filename().string().size()});
  }

  std::vector<InputPath> take_sorted() {
    std::ranges::stable_sort(inputs_, {}, &InputPath::path);
    const auto is_same = [](const InputPath& a, const InputPath& b) { return a.path == b.path; };
    inputs_.erase(std::unique(inputs_.begin(), inputs_.end(), is_same), inputs_.end());
    return std::move(inputs_);
  }

 private:
  void add_folder(const fs::path& top) {
    const size_t below = (top / "").string().size();
    for (std::vector<fs::path> folders = {top}; !folders.empty();) {
      const fs::path folder = std::move(folders.back());
      folders.pop_back();
      std::error_code error;
      for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
           entry.increment(error)) {
        add_entry(*entry, below, folders);
      }
      if (!error) continue;
      inputs_.push_back({folder, 0, "cannot list " + folder.string() + ": " + error.message()});
    }
  }

  // A link to a folder is not followed, since it may lead in a circle.
  void add_entry(const fs::directory_entry& entry, size_t below, std::vector<fs::path>& folders) {
    const fs::path& path = entry.path();
    if (path.filename().string().starts_with('.')) return;
    std::error_code unreadable;
    if (entry.is_directory(unreadable)) {
      if (is_recursive_ && !entry.is_symlink(unreadable) && id_of(path) != outputs_)
        folders.push_back(path);
    } else if (!entry.is_other(unreadable) && is_picture_or_video(path)) {
      inputs_.push_back({path, below});
    } else {
      warn_("passing over " + path.string() + ", which is no picture or video");
    }
  }

  bool is_recursive_;
  std::optional<FileId> outputs_;
  const Warn& warn_;
  std::vector<InputPath> inputs_;
};

}  // namespace

fs::path InputPath::folder() const { return fs::path(path.substr(0, below)).parent_path(); }

std::vector<InputPath> list_inputs(const Settings& settings, const fs::path& outputs,
                                   const Warn& warn) {
  Search search(settings, outputs, warn);
  for (const std::string& name : settings.inputs) search.add(name);
  if (!settings.list.empty()) {
    for (const std::string& name : read_name_list(settings.list))
      search.add(name == "-" ? "./-" : name);
  }
  return search.take_sorted();
}

}  // namespace gpuscale::cli
