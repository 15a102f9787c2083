#pragma once

#include <string>

#include "hosts/harness/cli_test.hpp"

namespace gpuscale::test {

// A test of stills that other programs make and read. It is skipped without libvips's.
// Its folder starts with rgb.png and rgba.png, of 150x100.
class StillTest : public CliTest {
 protected:
  void SetUp() override;

  // It must succeed.
  std::string sh(const std::string& script) const { return succeeded(shell(script)).out; }

  // As "150x100".
  std::string size_of(const std::string& file) const;

  // A PPM, or another file whose codes are to be taken as they are, in rgb24 or in `format`.
  Picture codes_of(const std::string& file, const std::string& format = "rgb24") const;

  // Upright, in sRGB and on grey: by libvips, and by gpuscale, which must have nothing to say.
  Picture seen_by_vips(const std::string& file) const;
  Picture seen_by_us(const std::string& file) const;

  void expect_like_vips(const std::string& file, double mean_codes) const;

  // Writes the profile, and NAME.png: rgb.png's codes with that profile.
  void make_with_profile(const std::string& name, const std::string& profile) const;
};

}  // namespace gpuscale::test
