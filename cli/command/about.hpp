// What the command says about itself and the machine, in place of doing any work.
#pragma once

#include <ostream>

namespace gpuscale::cli {

void print_version(std::ostream& out);
void print_help(std::ostream& out);
void print_man_page(std::ostream& out);

// A script for bash that completes options, their values and files.
void print_completion(std::ostream& out);

// One line for each GPU, or one that says why there is none.
void print_devices(std::ostream& out);

}  // namespace gpuscale::cli
