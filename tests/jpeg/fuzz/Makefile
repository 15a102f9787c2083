# For scripts/fuzz.sh. Apart from CMake's build, as it takes another compiler and little else.
SOURCES := $(wildcard core/src/jpeg/*.cpp) tests/jpeg/host_run.cpp tests/jpeg/fuzz/check.cpp
# Coverage of these would guide the fuzzer nowhere, and slow it down.
HARNESS := $(addprefix tests/jpeg/harness/,edits.cpp encoder.cpp reference.cpp)
OBJECTS := $(patsubst %.cpp,$(OUT)/%.o,$(SOURCES) $(HARNESS))

FLAGS := -std=c++20 -O2 -g -fsanitize=address,undefined -fno-sanitize-recover=all
COVERAGE := -fsanitize=fuzzer-no-link
$(HARNESS:%.cpp=$(OUT)/%.o): COVERAGE :=
# Tracing each comparison in the steps' inner loops would take most of the time.
$(OUT)/tests/jpeg/host_run.o: COVERAGE += -fno-sanitize-coverage=trace-cmp

all: $(OUT)/fuzzer $(OUT)/write_seeds

$(OUT)/fuzzer: private FLAGS += -fsanitize=fuzzer
$(OUT)/fuzzer $(OUT)/write_seeds: $(OUT)/%: $(OUT)/tests/jpeg/fuzz/%.o $(OBJECTS)
	clang++ $(FLAGS) $^ -ljpeg -o $@

$(OUT)/%.o: %.cpp
	mkdir -p $(@D)
	clang++ $(FLAGS) $(COVERAGE) -Icore/include -Icore/src -Itests -MMD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)
