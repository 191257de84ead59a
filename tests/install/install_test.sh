#!/usr/bin/env bash
# install_test.sh CASE SOURCE_DIR BUILD_DIR: uses ibweave as it is shipped, in a folder outside the checkout.
set -euo pipefail
source_dir=$2
build_dir=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$build_dir/ibweave" gen tree --radix 8 --fail-cables 2 -o fabric.topo

# expect PATTERN COMMAND...
expect() {
  local output
  output=$("${@:2}")
  grep -qE -- "$1" <<<"$output" && return
  printf '%s printed no %s:\n%s\n' "${*:2}" "$1" "$output" >&2
  exit 1
}

# try_example EXAMPLE_DIR CMAKE_ARGUMENT...
try_example() {
  cmake -S "$1" -B example -G Ninja --log-level=WARNING "${@:2}"
  cmake --build example
  expect '^safe for 992 host pairs' example/route_and_check fabric.topo routes
  expect 'safe' "$build_dir/ibweave" check fabric.topo routes --all
}

complete_words() {
  COMP_WORDS=("$@")
  COMP_CWORD=$(($# - 1))
  _ibweave "$1"
  echo "${COMPREPLY[*]}"
}

try_prefix() {
  local program=$1/bin/ibweave
  expect '^ibweave [0-9.]+$' "$program" --version
  expect 'safe: every LID' "$program" route fabric.topo
  expect '^ +--max-changes N' man --warnings -l "$1/share/man/man1/ibweave.1" 2>man-warnings
  expect '^0 ' wc -c man-warnings
  # shellcheck source=packaging/ibweave.bash
  source "$1/share/bash-completion/completions/ibweave"
  expect '^route$' complete_words "$program" rou
  expect '^locate$' complete_words "$program" linktest lo
  expect '^--lanes$' complete_words "$program" route fabric.topo --lan
  expect '^cable switch$' complete_words "$program" whatif fabric.topo --each ''
  expect '^updn$' complete_words "$program" route fabric.topo -R up
  expect '^$' complete_words "$program" route fab
  try_example "$1/share/doc/ibweave/examples/route_and_check" -DCMAKE_PREFIX_PATH="$1"
}

# Prints the lines of the README's code blocks of this kind.
readme_blocks() {
  awk -v opening='```'"$1" '/^```/ { inside = $0 == opening; next } inside' "$source_dir/README.md"
}

# Times differ from run to run, and folders from machine to machine.
steady() {
  sed -E '/^Seconds/s/[0-9.]+/0/g; s| -U .*/routes/| -U routes/|'
}

# The scripts build the checkout itself, so they are left to .ci/run.
try_readme() {
  local line
  mkdir build
  ln -s "$build_dir/ibweave" build/
  ln -s "$source_dir/examples" .
  readme_blocks console | sed -n 's/^[$] //p' | while read -r line; do
    echo "\$ $line"
    bash -ec "$line" 2>&1
  done | steady >printed
  readme_blocks console | steady | diff - printed
  readme_blocks sh | while read -r line; do
    if [[ $line == scripts/* ]]; then test -x "$source_dir/${line%% *}"; else bash -ec "$line"; fi
  done
}

case $1 in
readme)
  cmake --install "$build_dir" --prefix "$scratch/prefix" >/dev/null
  PATH=$scratch/prefix/bin:$PATH CMAKE_PREFIX_PATH=$scratch/prefix try_readme
  ;;
install)
  cmake --install "$build_dir" --prefix "$scratch/first" >/dev/null
  mv first moved
  try_prefix "$scratch/moved"
  ;;
package)
  cpack --config "$build_dir/CPackConfig.cmake" -B "$scratch/packages"
  expect 'libarchive.*libtbb' dpkg-deb --field packages/ibweave_*.deb Depends
  expect 'opensm \(>= [0-9.]+\), opensm \(<< ' dpkg-deb --field packages/ibweave-opensm_*.deb Depends
  expect '\./usr/lib/.*libibweave_opensm\.so' dpkg-deb --contents packages/ibweave-opensm_*.deb
  dpkg-deb --extract packages/ibweave_*.deb root
  try_prefix "$scratch/root/usr"
  ;;
fetch)
  git init -q -b main origin
  cp -r "$source_dir"/{CMakeLists.txt,apps,cmake,include,src} origin
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm 'Add all'
  try_example "$source_dir/examples/route_and_check" -DIBWEAVE_GIT_URL="file://$scratch/origin" \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG= -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON
  ;;
without_opensm)
  cmake -S "$source_dir" -B build -G Ninja -DIBWEAVE_TESTS=ON -DIBWEAVE_UNITY=OFF \
    -DCMAKE_IGNORE_PATH=/usr/include/infiniband 2>warnings
  expect 'libopensm-dev' cat warnings
  ninja -C build -t commands >steps
  expect ' -o ibweave ' cat steps
  if grep -E 'apps/opensm|engine_timer|include/infiniband' steps; then exit 1; fi
  ;;
*) exit 2 ;;
esac
