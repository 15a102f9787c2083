// The fuzzer's body, apart from libFuzzer so that the ordinary tests run it too.
#pragma once

#include "jpeg/harness/file.hpp"

namespace gpuscale::test {

enum class Verdict { kNoHeader, kRefused, kAccepted, kCompared };

// Gives any bytes to the parser, to the GPU's steps and to the CPU path. Throws std::logic_error
// where they disagree with libjpeg. The file's length chooses the settings.
Verdict check_against_libjpeg(FileView file);

// Small files of every kind, to mutate.
std::vector<File> seed_files();

}  // namespace gpuscale::test
