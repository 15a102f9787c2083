// Turns Ctrl-C into an exception, so that destructors remove what is half written.
#pragma once

namespace gpuscale::cli {

// The first SIGINT or SIGTERM is only noted. A second one ends the process as usual.
void catch_interrupts();

void throw_if_interrupted();

}  // namespace gpuscale::cli
