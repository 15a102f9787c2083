// Scales a binary PPM with no comments, on the GPU if there is one.
//   scale_picture 1280x-1 <in.ppm >out.ppm
#include <gpuscale/gpuscale.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int holds, const char* otherwise) {
  if (holds) return;
  fputs(otherwise, stderr);
  fputs("\n", stderr);
  exit(EXIT_FAILURE);
}

static void check(gpuscale_status status) { require(status == GPUSCALE_OK, gpuscale_last_error()); }

static gpuscale_frame allocate(const gpuscale_image* image) {
  void* pixels = calloc(image->height, 3 * (size_t)image->width);
  require(pixels != NULL, "out of memory");
  return (gpuscale_frame){
      sizeof(gpuscale_frame), {pixels}, {3L * image->width}, GPUSCALE_MEMORY_HOST};
}

int main(int argc, char** argv) {
  require(argc == 2, "usage: scale_picture WIDTHxHEIGHT <in.ppm >out.ppm");
  gpuscale_image source = {.struct_size = sizeof source, .format = "rgb24"};
  gpuscale_image output = {.struct_size = sizeof output};
  int maximum = 0;
  // NOLINTNEXTLINE(clang-analyzer-security.*,bugprone-unchecked-*): short numbers, no string
  const int numbers = scanf("P6 %6d %6d %6d", &source.width, &source.height, &maximum);
  require(numbers == 3 && maximum == 255 && getchar() != EOF, "the input is not an 8-bit PPM");

  gpuscale_options* options = NULL;
  gpuscale_device* device = NULL;
  check(gpuscale_options_create(&options));
  check(gpuscale_options_set(options, "size", argv[1]));
  check(gpuscale_derive_output(&source, options, &output));
  check(gpuscale_device_open(options, &device));

  const gpuscale_frame in = allocate(&source);
  const gpuscale_frame out = allocate(&output);
  require(fread(in.data[0], in.pitch[0] * source.height, 1, stdin) == 1, "the input is cut");
  check(gpuscale_convert(device, &source, &in, &output, &out, options, NULL));
  printf("P6 %d %d 255\n", output.width, output.height);
  fwrite(out.data[0], out.pitch[0], output.height, stdout);
  require(fflush(stdout) == 0 && !ferror(stdout), "cannot write the output");

  free(in.data[0]);
  free(out.data[0]);
  gpuscale_device_destroy(device);
  gpuscale_options_destroy(options);
}
