#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace gpuscale::cli {

// An output's name, with fields in braces. What is filled in is never read for fields again.
class NamePattern {
 public:
  enum class Field { kName, kExt, kDir, kWidth, kHeight, kFrame, kNone };

  // Other braces are only text, and so is a field in double braces. A name that ends in a slash is
  // a folder for files that keep their names.
  explicit NamePattern(std::string text);

  [[nodiscard]] bool has(Field field) const;
  [[nodiscard]] bool is_complete() const;

  // `below` is the input's path below `folder`. Its subfolders go in before the part with {name}.
  [[nodiscard]] NamePattern with_input(const std::filesystem::path& folder,
                                       const std::filesystem::path& below,
                                       const std::string& other_extension = "") const;
  [[nodiscard]] NamePattern with_size(int width, int height) const;
  [[nodiscard]] NamePattern with_frame(int64_t number) const;

  // With the fields that are left in their braces.
  [[nodiscard]] std::string text() const;

  // The folder that holds all that the pattern can name.
  [[nodiscard]] std::filesystem::path fixed_folder() const;

 private:
  struct Part {
    Field field;
    std::string text;
  };

  void fill(Field field, const std::string& text);
  void insert_subfolder(const std::string& subfolder);

  std::vector<Part> parts_;
};

}  // namespace gpuscale::cli
