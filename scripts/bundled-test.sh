#!/usr/bin/env bash
# Runs a bundle's tests on every core, or those of the kernels under one of compute-sanitizer's
# tools. bundle.sh puts it in the bundle as test.sh.
#   [GTEST_FILTER=PATTERNS] test.sh LOG_FOLDER [memcheck|initcheck|racecheck]
set -euo pipefail
shopt -s inherit_errexit

if (($# < 1 || $# > 2)) || [[ ! ${2:-} =~ ^(memcheck|initcheck|racecheck|)$ ]]; then
  echo "usage: test.sh LOG_FOLDER [memcheck|initcheck|racecheck]" >&2
  exit 2
fi
bundle=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
tool=${2:-}
logs=$(realpath -m -- "$1")/${tool:-tests}
cores=$(nproc)
mkdir -p "$logs"
rm -f "$logs"/*.log
export bundle tool logs GPUSCALE_REQUIRE_GPU=${GPUSCALE_REQUIRE_GPU:-1}

# run_shard PROGRAM FILTER INDEX COUNT
run_shard() {
  local log=$logs/$1-$3-of-$4.log
  local command=("$bundle/bin/gpuscale_$1_tests" "--gtest_filter=$2")
  [[ -z $tool ]] || command=(compute-sanitizer --tool "$tool" --error-exitcode 1 "${command[@]}")
  if [[ $1 == plugin ]]; then
    export LD_LIBRARY_PATH=$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    [[ ! -d $bundle/samples ]] || export GPUSCALE_SAMPLES=$bundle/samples
  fi
  GTEST_SHARD_INDEX=$3 GTEST_TOTAL_SHARDS=$4 "${command[@]}" >"$log" 2>&1 && return
  echo "Exit code $?: $log"
  return 1
}
export -f run_shard

# run_all [PROGRAM FILTER]...: more shards than cores, so that a slow test holds up few others.
# But no more than tests, because the sanitizer fails a process that makes no CUDA call.
run_all() {
  local filter listing count index
  while (($#)); do
    filter=${GTEST_FILTER:-$2}
    listing=$("$bundle/bin/gpuscale_$1_tests" --gtest_list_tests "--gtest_filter=$filter") || exit
    count=$(grep -cm $((4 * cores)) '^  ' <<<"$listing" || true)
    for ((index = 0; index < count; ++index)); do
      printf '%s\0' "$1" "$filter" "$index" "$count"
    done
    shift 2
  done | xargs -0 -r -n 4 -P "$cores" bash -c 'run_shard "$@"' run_shard
}

# count_results WORD: the tests that GoogleTest gave this result.
count_results() { cat "$logs"/*.log | grep -acE "^\[ +$1 +\] .* \([0-9]+ ms\)$" || true; }

status=0
if [[ -n $tool ]]; then
  # With many threads the sanitizer deadlocks, and initcheck makes a launch wait for its stream.
  left_out='*cpu:*Threads*:*DoesNotWait*:*NeitherWait*'
  # initcheck's time for a 2D copy grows with the square of its rows.
  [[ $tool != initcheck ]] || left_out+=':*TwoGibibytes*'
  run_all core "Every*:-$left_out" jpeg 'Every*/Gpu*:-*Threads*' || status=1
else
  # These fill the GPU's memory, which would fail any test beside them.
  [[ -n ${GTEST_FILTER:-} ]] || (run_shard core 'FullGpu.*' 0 1) || status=1
  programs=(jpeg '*' core '-FullGpu.*')
  [[ ! -e $bundle/bin/gpuscale_host_tests ]] || programs+=(host '*' plugin '*')
  run_all "${programs[@]}" || status=1
fi
if [[ -z $(find "$logs" -name '*.log') ]]; then
  echo "No test ran${GTEST_FILTER:+ with GTEST_FILTER=$GTEST_FILTER}" >&2
  exit 1
fi
echo "$(count_results OK) passed, $(count_results SKIPPED) skipped, $(count_results FAILED) failed"
((status == 0)) || echo "The run failed: see the logs named above"
exit $status
