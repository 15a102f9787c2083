#include <gpuscale/gpuscale.h>
#include <gtest/gtest.h>

#include <array>

extern "C" gpuscale_status double_a_row_from_c(const uint8_t row[2], uint8_t doubled[4]);

namespace {

TEST(CApi, AProgramInC99CanScale) {
  const std::array<uint8_t, 2> row = {0, 100};
  std::array<uint8_t, 4> doubled{};
  ASSERT_EQ(double_a_row_from_c(row.data(), doubled.data()), GPUSCALE_OK) << gpuscale_last_error();
  EXPECT_EQ(doubled, (std::array<uint8_t, 4>{0, 25, 75, 100}));
}

TEST(CApi, TheVersionIsTheProjects) { EXPECT_STREQ(gpuscale_version(), GPUSCALE_VERSION); }

}  // namespace
