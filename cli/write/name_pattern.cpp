#include "write/name_pattern.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace gpuscale::cli {
namespace {

using Field = NamePattern::Field;

constexpr std::array<std::string_view, 6> kFieldNames = {"{name}",  "{ext}",    "{dir}",
                                                         "{width}", "{height}", "{frame}"};

Field field_at(std::string_view text) {
  const auto* found = std::ranges::find_if(
      kFieldNames, [&](std::string_view name) { return text.starts_with(name); });
  return static_cast<Field>(found - kFieldNames.begin());
}

std::string name_of(Field field) { return std::string(kFieldNames.at(static_cast<size_t>(field))); }

}  // namespace

// Text and fields take turns, starting and ending with text.
NamePattern::NamePattern(std::string text) : parts_{{Field::kNone, ""}} {
  if (text.ends_with('/')) text += "{name}.{ext}";
  for (std::string_view rest = text; !rest.empty();) {
    const Field quoted = rest.starts_with('{') ? field_at(rest.substr(1)) : Field::kNone;
    if (quoted != Field::kNone && rest.substr(1 + name_of(quoted).size()).starts_with('}')) {
      parts_.back().text += name_of(quoted);
      rest.remove_prefix(name_of(quoted).size() + 2);
    } else if (const Field field = field_at(rest); field != Field::kNone) {
      parts_.push_back({field, name_of(field)});
      parts_.push_back({Field::kNone, ""});
      rest.remove_prefix(name_of(field).size());
    } else {
      parts_.back().text += rest.front();
      rest.remove_prefix(1);
    }
  }
}

bool NamePattern::has(Field field) const {
  return std::ranges::count(parts_, field, &Part::field) != 0;
}

bool NamePattern::is_complete() const {
  return std::ranges::count(parts_, Field::kNone, &Part::field) == std::ssize(parts_);
}

NamePattern NamePattern::with_input(const std::filesystem::path& folder,
                                    const std::filesystem::path& below,
                                    const std::string& other_extension) const {
  NamePattern named = *this;
  if (below.has_parent_path()) named.insert_subfolder(below.parent_path().string() + '/');
  const std::string extension = below.extension().string();
  if (!other_extension.empty()) named.fill(Field::kExt, other_extension);
  named.fill(Field::kName, below.stem().string());
  named.fill(Field::kExt, extension.empty() ? "" : extension.substr(1));
  named.fill(Field::kDir, folder.empty() ? "." : folder.string());
  return named;
}

NamePattern NamePattern::with_size(int width, int height) const {
  NamePattern sized = *this;
  sized.fill(Field::kWidth, std::to_string(width));
  sized.fill(Field::kHeight, std::to_string(height));
  return sized;
}

NamePattern NamePattern::with_frame(int64_t number) const {
  constexpr size_t kDigits = 6;
  const std::string digits = std::to_string(number);
  NamePattern numbered = *this;
  numbered.fill(Field::kFrame,
                std::string(kDigits - std::min(digits.size(), kDigits), '0') + digits);
  return numbered;
}

std::string NamePattern::text() const {
  std::string whole;
  for (const Part& part : parts_) whole += part.text;
  return whole;
}

std::filesystem::path NamePattern::fixed_folder() const {
  return std::filesystem::path(parts_.front().text).parent_path();
}

void NamePattern::fill(Field field, const std::string& text) {
  for (Part& part : parts_) {
    if (part.field == field) part = {Field::kNone, text};
  }
}

void NamePattern::insert_subfolder(const std::string& subfolder) {
  auto part = std::ranges::find(parts_, Field::kName, &Part::field);
  if (part == parts_.end()) return;
  while (part != parts_.begin() && part->text.find('/') == std::string::npos) --part;
  const size_t slash = part->text.rfind('/');
  part->text.insert(slash == std::string::npos ? 0 : slash + 1, subfolder);
}

}  // namespace gpuscale::cli
