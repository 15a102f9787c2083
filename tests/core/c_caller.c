/* Built as strict C99, with the public header first, to show that it needs nothing else. */
#include <gpuscale/gpuscale.h>

gpuscale_status double_a_row_from_c(const uint8_t row[2], uint8_t doubled[4]) {
  const gpuscale_image from = {
      .struct_size = sizeof from, .format = "gray", .width = 2, .height = 1};
  const gpuscale_image to = {.struct_size = sizeof to, .format = "gray", .width = 4, .height = 1};
  const gpuscale_frame source = {.struct_size = sizeof source, .data = {(void*)row}, .pitch = {2}};
  const gpuscale_frame output = {.struct_size = sizeof output, .data = {doubled}, .pitch = {4}};
  gpuscale_options* options = NULL;
  gpuscale_device* device = NULL;
  gpuscale_plan* plan = NULL;

  gpuscale_status status = gpuscale_options_create(&options);
  if (status == GPUSCALE_OK) status = gpuscale_options_set(options, "backend", "cpu");
  if (status == GPUSCALE_OK) status = gpuscale_options_set(options, "kernel", "bilinear");
  if (status == GPUSCALE_OK) status = gpuscale_device_open(options, &device);
  if (status == GPUSCALE_OK) status = gpuscale_plan_create(device, &from, &to, options, &plan);
  if (status == GPUSCALE_OK) status = gpuscale_run(plan, &source, &output, NULL);

  gpuscale_plan_destroy(plan);
  gpuscale_device_destroy(device);
  gpuscale_options_destroy(options);
  return status;
}
