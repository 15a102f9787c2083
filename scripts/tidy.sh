#!/usr/bin/env bash
# Runs clang-tidy on those of the sources that BUILD_DIR compiles. A source that has passed is not
# checked again until its text, a header, its flags, the settings or clang-tidy changes.
#   tidy.sh BUILD_DIR FLAGS [SOURCE]...     from the root; FLAGS are added to the compiler's
set -euo pipefail
shopt -s inherit_errexit

build=$1
flags=$2
shift 2
work=$build/tidy
passed=$(scripts/cache-folder.sh)/tidy
mkdir -p "$work" "$passed"
find "$passed" -type f -mtime +30 -delete

# write_commands PCH_FLAGS: one for each source, without GCC's precompiled header and assembler
# options, which Clang refuses, and without -Werror, which changes nothing here.
write_commands() {
  jq --arg root "$root/" --arg flags "$flags" --arg pch "$1" '
    map(select(.file | ltrimstr($root) | IN($ARGS.positional[]))) | unique_by(.file) |
    .[].command |= sub(" -Winvalid-pch .*cmake_pch.hxx\"?"; " " + $pch) + " " + $flags |
    .[].command |= gsub(" -(Werror|Wa,[^ ]*)(?= )"; "")' \
    "$build/compile_commands.json" --args "${sources[@]}" >"$work/compile_commands.json"
}

# Prints each source's name, command, and every file that it reads, as a line with tabs between.
list_inputs() {
  clang-scan-deps-22 -format experimental-full -compilation-database "$work/compile_commands.json" |
    jq -r --slurpfile commands "$work/compile_commands.json" '
      INDEX($commands[0][]; .file) as $by_file | ."translation-units"[].commands[0] |
      [."input-file", $by_file[."input-file"].command] + ."file-deps" | @tsv'
}

sources=("$@")
root=$(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$build/CMakeCache.txt")
settings=$(
  clang-tidy-22 --version
  git ls-files -z --cached --others --exclude-standard '*.clang-tidy' scripts/tidy.sh |
    sort -z | xargs -0 sha256sum
)

write_commands ""
list_inputs >"$work/inputs"
unchecked=()
while IFS=$'\t' read -r -a line; do
  inputs="$settings ${line[1]} $(sha256sum "${line[@]:2}")"
  # Without the checkout's path, so that a clone elsewhere has the same key.
  key=$(sha256sum <<<"${inputs//"$root/"/}")
  stamp=$passed/${key%% *}
  if [[ -f $stamp ]]; then touch "$stamp"; else unchecked+=("${line[0]}" "$stamp"); fi
done <"$work/inputs"
echo "clang-tidy: $((${#unchecked[@]} / 2)) of $(wc -l <"$work/inputs") sources in $build to check"
((${#unchecked[@]})) || exit 0

# Reading GoogleTest is half of the time for a test.
headers=$build/tests/CMakeFiles/gpuscale_test_headers.dir/cmake_pch.hxx
if [[ -f $headers && ${unchecked[*]} == *"$root/tests/"* ]]; then
  clang++-22 -std=c++20 -w -DNDEBUG -DGTEST_HAS_PTHREAD=1 -fpch-instantiate-templates \
    -x c++-header "$headers" -o "$work/tests.pch"
  write_commands "-include-pch \"$PWD/$work/tests.pch\""
fi
# shellcheck disable=SC2016  # the inner shell expands these
printf '%s\0' "${unchecked[@]}" |
  xargs -0 -n 2 -P "$(nproc)" sh -c \
    'clang-tidy-22 --experimental-custom-checks --quiet -p "$0" "$1" && touch "$2"' "$work"
