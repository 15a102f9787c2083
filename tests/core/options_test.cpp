#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

struct Values {
  const char* name;
  std::vector<const char*> good;
  std::vector<const char*> bad;
};

std::vector<const char*> names_of(const char* tag) {
  std::vector<const char*> names;
  for (const TagName& known : tag_names(tag)) names.push_back(known.name);
  return names;
}

const std::vector<Values>& option_values() {
  static const std::vector<const char*> sitings = {"left", "center",     "topleft",
                                                   "top",  "bottomleft", "bottom"};
  static const std::vector<Values> values = {
      {"size",
       {"1x1", "65535x65535", "1280x-1", "-2x720", "640x-16", "640"},
       {"0x0", "640x0", "-2", "640x", "x480", "65536x1", "64x48x2", "6.4x48", "99999999999x1"}},
      {"factor",
       {"2", "0.5", "1.25", "1/3"},
       {"0", "-1", "nan", "inf", "2x", "two", "1/0", "1/", "/3", "-1/-3", "1/2/3"}},
      {"kernel", {"nearest", "lanczos"}, {"lanczos5", "gauss"}},
      {"taps", {"1", "16"}, {"0", "17", "-3", "2.5"}},
      {"b", {"-1", "0.333", "2"}, {"-1.01", "2.01", "nan"}},
      {"c", {"-1", "0", "2"}, {"-1.01", "2.01", "0,5"}},
      {"linear", {"0", "1"}, {"2", "-1", "0.5"}},
      {"antiring", {"0", "0.5", "1"}, {"-0.1", "1.01", "nan"}},
      {"interlaced", {"auto", "0", "1"}, {"2", "top"}},
      {"crop",
       {"64x48", "64x48+0+2", "10.5x3.25+0.5+1.75"},
       {"0x8", "64", "64x48+2", "64x48+-1+0", "64x48+1+2+3", "nanx8", "8xinf", "-8x8"}},
      {"rotate", {"0", "90", "180", "270"}, {"45", "90.5", "left"}},
      {"flip", {"none", "horizontal", "vertical", "both"}, {"diagonal"}},
      {"fit", {"stretch", "inside", "outside", "pad", "cover"}, {"beside"}},
      {"enlarge", {"0", "1"}, {"2"}},
      {"pad_color",
       {"black", "transparent", "#1a2B3c", "#1a2B3c80"},
       {"mauve", "#12345", "#1234567", "#12345g", "#-12345", "#123456789"}},
      {"background", {"white", "#1a2B3c"}, {"mauve"}},
      {"format", {"nv12", "p010le", "gbrapf32"}, {"nv13", "p010be"}},
      {"matrix", names_of("matrix"), {"bt2021", "srgb"}},
      {"range", names_of("range"), {"wide"}},
      {"primaries", names_of("primaries"), {"fcc"}},
      {"transfer", names_of("transfer"), {"gamma"}},
      {"chroma_loc", sitings, {"right"}},
      {"in_matrix", names_of("matrix"), {"bt2021"}},
      {"in_range", names_of("range"), {"wide"}},
      {"in_primaries", names_of("primaries"), {"fcc"}},
      {"in_transfer", names_of("transfer"), {"gamma"}},
      {"in_chroma_loc", sitings, {"right"}},
      {"profile", {"auto", "srgb", "ignore"}, {"adobe"}},
      {"tonemap",
       {"auto", "bt2390", "hable", "mobius", "reinhard", "clip", "linear", "gamma", "none"},
       {"aces"}},
      {"tonemap_mode", {"auto", "max", "rgb", "lum", "itp"}, {"hue"}},
      {"tonemap_param", {"0.001", "1.8", "100"}, {"0", "-1", "nan", "101"}},
      {"desat", {"0", "0.5", "100"}, {"-0.1", "inf"}},
      {"peak", {"400", "1000.5", "10000"}, {"-1", "nan", "inf", "1000nits"}},
      {"lut", {}, {"no such file.cube", "/"}},
      {"dither", {"auto", "none", "ordered", "blue"}, {"random"}},
      {"backend", {"auto", "cuda", "cpu"}, {"opencl"}},
      {"device", {"0", "7"}, {"-1", "first"}},
      {"threads", {"0", "1", "16"}, {"-1", "1.5", "99999999999"}},
      {"path", {"auto", "tensor", "general"}, {"fastest"}},
  };
  return values;
}

// Whether a plan with these options does what `kernel` does.
testing::AssertionResult scales_with(const gpuscale_options* options, const Kernel& kernel) {
  const Job job = Resize{30, 20, 47, 33}.job("gray", kernel);
  const gpuscale_image from = job.source.image();
  const gpuscale_image to = job.output.image();
  gpuscale_plan* created = nullptr;
  check(gpuscale_plan_create(shared_cpu().get(), &from, &to, options, &created));
  const std::unique_ptr<gpuscale_plan, void (*)(gpuscale_plan*)> plan(created,
                                                                      gpuscale_plan_destroy);
  const Picture picture = noise(job.source);
  const FrameBuffer source(picture, GPUSCALE_MEMORY_HOST);
  const FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
  check(gpuscale_run(plan.get(), &source.frame(), &output.frame(), nullptr));
  return is_right(output.read(), job, picture);
}

TEST(Options, TheseTestsCoverEachOne) {
#define GPUSCALE_NAME_OF(name, help) #name,
  const std::vector<std::string> declared = {GPUSCALE_FOR_EACH_OPTION(GPUSCALE_NAME_OF)};
#undef GPUSCALE_NAME_OF
  std::vector<std::string> covered;
  for (const Values& values : option_values()) covered.emplace_back(values.name);
  EXPECT_EQ(covered, declared);
}

TEST(Options, GoodValuesAreTaken) {
  for (const Values& values : option_values()) {
    for (const char* value : values.good) {
      EXPECT_EQ(gpuscale_options_set(Options().get(), values.name, value), GPUSCALE_OK)
          << gpuscale_last_error();
    }
  }
}

TEST(Options, ARefusalNamesTheOptionAndTheValue) {
  const Options options;
  for (const Values& values : option_values()) {
    EXPECT_TRUE(is_invalid(gpuscale_options_set(options.get(), values.name, ""), values.name));
    for (const char* value : values.bad) {
      const gpuscale_status status = gpuscale_options_set(options.get(), values.name, value);
      EXPECT_TRUE(is_invalid(status, values.name)) << values.name << '=' << value;
      EXPECT_TRUE(is_invalid(status, value)) << values.name << '=' << value;
    }
  }
  EXPECT_TRUE(is_invalid(gpuscale_options_set(options.get(), "sharpness", "1"), "sharpness"));
}

TEST(Options, ARefusedValueChangesNothing) {
  const Options options{{"kernel", "sinc"}, {"taps", "2"}, {"size", "10x20"}};
  EXPECT_TRUE(is_invalid(gpuscale_options_set(options.get(), "kernel", "gauss")));
  EXPECT_TRUE(is_invalid(gpuscale_options_set(options.get(), "taps", "17")));
  EXPECT_TRUE(is_invalid(gpuscale_options_set(options.get(), "size", "30x0")));
  EXPECT_TRUE(scales_with(options.get(), Kernel::sinc(2)));
  EXPECT_EQ(derive_output(make_image("gray", 64, 48), options).width, 10);
}

TEST(Options, DefaultsFillWhatIsNotGiven) {
  EXPECT_TRUE(scales_with(nullptr, Kernel::lanczos(3)));
  EXPECT_TRUE(scales_with(Options().get(), Kernel::lanczos(3)));
  EXPECT_TRUE(scales_with(Options().set("taps", "2").get(), Kernel::lanczos(2)));
  EXPECT_TRUE(
      scales_with(Options{{"b", "1"}, {"kernel", "bicubic"}}.get(), Kernel::bicubic(1, 0.5)));
  EXPECT_TRUE(scales_with(Options{{"kernel", "bicubic"}, {"c", "1"}}.get(), Kernel::bicubic(0, 1)));
}

TEST(Options, TheLastValueWins) {
  const Options options{{"kernel", "nearest"}, {"kernel", "mitchell"}};
  EXPECT_TRUE(scales_with(options.get(), Kernel::named("mitchell")));
}

TEST(Options, AParameterGoesWithItsOwnKernelsOnly) {
  for (const Kernel& kernel : named_kernels()) {
    const std::string& name = kernel.options.front().second;
    for (const std::string parameter : {"taps", "b", "c"}) {
      SCOPED_TRACE(testing::Message() << name << " with " << parameter);
      const bool belongs =
          parameter == "taps" ? name == "lanczos" || name == "sinc" : name == "bicubic";
      const Options options{{"kernel", name}, {parameter, "2"}};
      const gpuscale_status status = gpuscale_options_check(options.get());
      if (belongs) {
        EXPECT_EQ(status, GPUSCALE_OK) << gpuscale_last_error();
      } else {
        EXPECT_TRUE(is_invalid(status, parameter));
        EXPECT_TRUE(
            throws(GPUSCALE_ERROR_INVALID_ARGUMENT, [&] { scales_with(options.get(), kernel); }));
      }
    }
  }
  EXPECT_TRUE(is_invalid(gpuscale_options_check(Options().set("b", "1").get()), "bicubic"));
}

TEST(Options, SizeAndFactorContradictEachOther) {
  const Options options{{"size", "64x48"}, {"factor", "2"}};
  EXPECT_TRUE(is_invalid(gpuscale_options_check(options.get()), "factor"));
  const auto derive = [&] { derive_output(make_image("gray", 8, 8), options); };
  EXPECT_TRUE(throws(GPUSCALE_ERROR_INVALID_ARGUMENT, derive, "size"));
}

}  // namespace
}  // namespace gpuscale::test
