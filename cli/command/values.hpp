// Reads the values of the command's own options. A bad one throws UsageError with what is expected.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "command/settings.hpp"

namespace gpuscale::cli {

// Empty parts are kept, for their readers to refuse.
std::vector<std::string> split_list(const std::string& text, char separator);

int parse_whole(const std::string& text, int lowest, int highest);

// In microseconds.
int64_t parse_time(const std::string& text, int64_t lowest);

AVRational parse_rate(const std::string& text);

// In bits a second, from such as 800k or 4.5M.
int64_t parse_bitrate(const std::string& text);

// all, none, or numbers and languages with commas.
TrackChoice parse_track_choice(const std::string& text);

// By its own name, or its codec's.
const AVCodec& parse_sound_encoder(const std::string& text);

// Any of FFmpeg's names for a colour, as #RRGGBB.
std::string parse_colour(const std::string& text);

// The candidate that `word` is a slip for, or an empty string.
std::string nearest_word(const std::string& word, const std::vector<std::string>& candidates);

}  // namespace gpuscale::cli
