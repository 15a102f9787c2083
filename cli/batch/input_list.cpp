#include "batch/input_list.hpp"

#include <fnmatch.h>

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
  // Editors and spreadsheets leave spaces, but a name may truly end in one.
  for (std::string& name : names) {
    const size_t length = name.find_last_not_of(" \t") + 1;
    if (has_lines && length < name.size() && !id_of(name)) name.resize(length);
  }
  return names;
}

// A pattern with a slash is for the path below the folder that was named.
bool matches_any(const std::vector<std::string>& patterns, const fs::path& below) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    const fs::path text = pattern.find('/') != std::string::npos ? below : below.filename();
    return fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
  });
}

// Folders also hold notes and sidecars. A file that is named as a picture or a video stays in
// whatever it holds, so that a broken one is reported.
bool is_picture_or_video(const fs::path& path) {
  constexpr const char* kExtensions =
      "jpg,jpeg,png,webp,tif,tiff,ppm,pgm,bmp,gif,exr,heic,heif,hif,avif,jxl,ico,"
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
  Search(const Settings& settings, const fs::path& outputs, const Warn& warn,
         const OnInput& on_input)
      : settings_(settings), outputs_(id_of(outputs)), warn_(warn), on_input_(on_input) {}

  void add(const std::string& name) {
    std::error_code unreadable;  // opening the file reports this better
    if (name != "-" && fs::is_directory(name, unreadable)) return add_folder(name);
    if (name == "-" || is_wanted(name))
      take({name, name.size() - fs::path(name).filename().string().size()});
  }

  std::vector<InputPath> take_sorted() {
    std::ranges::stable_sort(inputs_, {}, &InputPath::path);
    const auto is_same = [](const InputPath& a, const InputPath& b) { return a.path == b.path; };
    inputs_.erase(std::unique(inputs_.begin(), inputs_.end(), is_same), inputs_.end());
    return std::move(inputs_);
  }

 private:
  [[nodiscard]] bool is_wanted(const fs::path& below) const {
    return (settings_.includes.empty() || matches_any(settings_.includes, below)) &&
           !matches_any(settings_.excludes, below);
  }

  void take(InputPath input) {
    on_input_(input.path);
    inputs_.push_back(std::move(input));
  }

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
      if (settings_.recursive && !entry.is_symlink(unreadable) && id_of(path) != outputs_ &&
          !matches_any(settings_.excludes, path.string().substr(below)))
        folders.push_back(path);
    } else if (!is_wanted(path.string().substr(below))) {
      return;
    } else if (!entry.is_other(unreadable) && is_picture_or_video(path)) {
      take({path, below});
    } else {
      warn_("passing over " + path.string() + ", which is no picture or video");
    }
  }

  const Settings& settings_;
  std::optional<FileId> outputs_;
  const Warn& warn_;
  const OnInput& on_input_;
  std::vector<InputPath> inputs_;
};

}  // namespace

fs::path InputPath::folder() const { return fs::path(path.substr(0, below)).parent_path(); }

bool may_need_gpu(const fs::path& path) {
  return av_match_ext(plain_name(path).c_str(), "png,tif,tiff,webp,heic,heif,hif,avif,jxl,ico") ==
         0;
}

std::vector<InputPath> list_inputs(const Settings& settings, const fs::path& outputs,
                                   const Warn& warn, const OnInput& on_input) {
  Search search(settings, outputs, warn, on_input);
  for (const std::string& name : settings.inputs) search.add(name);
  if (!settings.list.empty()) {
    for (const std::string& name : read_name_list(settings.list))
      search.add(name == "-" ? "./-" : name);
  }
  return search.take_sorted();
}

}  // namespace gpuscale::cli
