// What every C entry point does: check pointers, read sized structs, and stop exceptions.
#pragma once

#include <algorithm>
#include <cstring>

#include "base/error.hpp"

namespace gs {

// Call it in a catch block. Keeps the message for gpuscale_last_error.
gpuscale_status report_current_exception() noexcept;

template <class Body>
gpuscale_status guarded(const Body& body) noexcept {
  try {
    body();
    return GPUSCALE_OK;
  } catch (...) {
    return report_current_exception();
  }
}

template <class Object>
Object& required(Object* pointer, const char* name) {
  if (pointer == nullptr) throw invalid_argument(name, " is NULL");
  return *pointer;
}

// A result pointer, which stays NULL if the call fails.
template <class Object>
Object*& cleared(Object** result, const char* name) {
  return required(result, name) = nullptr;
}

// The size of each public struct in the oldest release; it stays when fields are added.
template <class Struct>
inline constexpr size_t kOldestSize = 0;
template <>
inline constexpr size_t kOldestSize<gpuscale_image> = 64;
template <>
inline constexpr size_t kOldestSize<gpuscale_frame> = 80;
template <>
inline constexpr size_t kOldestSize<gpuscale_format_info> = 32;
template <>
inline constexpr size_t kOldestSize<gpuscale_gpu_info> = 288;
template <>
inline constexpr size_t kOldestSize<gpuscale_value> = 56;
template <>
inline constexpr size_t kOldestSize<gpuscale_run_values> = 16;
template <>
inline constexpr size_t kOldestSize<gpuscale_dolby_vision> = 1496;
template <>
inline constexpr size_t kOldestSize<gpuscale_convert_job> = 80;
template <>
inline constexpr size_t kOldestSize<gpuscale_run_job> = 32;
template <>
inline constexpr size_t kOldestSize<gpuscale_jpeg_info> = 136;
template <>
inline constexpr size_t kOldestSize<gpuscale_jpeg_job> = 40;
template <>
inline constexpr size_t kOldestSize<gpuscale_jpeg_encoding> = 112;
template <>
inline constexpr size_t kOldestSize<gpuscale_jpeg_outcome> = 24;

template <class Struct>
size_t shared_size(const Struct* given, const char* name) {
  static_assert(kOldestSize<Struct> != 0 && kOldestSize<Struct> <= sizeof(Struct));
  if (required(given, name).struct_size < kOldestSize<Struct>) {
    throw invalid_argument("the struct_size of ", name, " is ", given->struct_size,
                           "; set it to the struct's sizeof");
  }
  return std::min(given->struct_size, sizeof(Struct));
}

// The caller's struct, with zeros for the fields that its header did not have.
template <class Struct>
Struct read_sized(const Struct* given, const char* name) {
  const size_t size = shared_size(given, name);
  Struct whole{};
  std::memcpy(&whole, given, size);
  return whole;
}

// Of an array of the caller's structs, which may be smaller or larger than ours.
template <class Struct>
const Struct* element_at(const Struct* array, size_t index, const char* name) {
  return reinterpret_cast<const Struct*>(reinterpret_cast<const char*>(array) +
                                         index * required(array, name).struct_size);
}

template <class Struct>
void write_sized(Struct value, Struct* given, const char* name) {
  const size_t size = shared_size(given, name);
  value.struct_size = given->struct_size;
  std::memcpy(given, &value, size);
}

}  // namespace gs
