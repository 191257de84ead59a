#!/usr/bin/env bash
# install_test.sh CASE SOURCE_DIR BUILD_DIR [PYTHON]: uses ibweave as it is shipped, in a folder outside the checkout.
set -euo pipefail
source_dir=$2
build_dir=$3
python=${4:-}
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

# try_python PYTHON PLACE: the package must come from that place, and be whole.
try_python() {
  expect "^$2/" "$1" -c 'import ibweave; print(ibweave.__file__)'
  expect '^safe \(12, 45\) True$' "$1" -c 'import ibweave, importlib.resources
tables = ibweave.route(ibweave.read_fabric("fabric.topo"))
is_typed = all((importlib.resources.files("ibweave") / name).is_file() for name in ("py.typed", "_core.pyi"))
print(ibweave.check(tables).verdict, tables.array.shape, is_typed and "d3js.org" in ibweave.report(tables).html)'
}

# try_pip FOLDER WHAT: as the manual says for a machine without a package index.
try_pip() {
  "$python" -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install --quiet --no-build-isolation --no-index --ignore-installed --no-deps "$2"
  try_python "$1/bin/python" "$scratch/$1"
}

make_origin() {
  git init -q -b main origin
  cp -r "$source_dir"/{CMakeLists.txt,LICENSE,README.md,apps,cmake,include,pyproject.toml,setup.py,src} origin
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm 'Add all'
}

# blocks_of FILE KIND: prints the lines of its code blocks of this kind.
blocks_of() {
  awk -v opening='```'"$2" '/^ *```/ { inside = $1 == opening; next } inside' "$1"
}

readme_blocks() {
  blocks_of "$source_dir/README.md" "$1"
}

# Each guide starts with nothing but a capture. Its blocks for a live fabric are marked as text. A command may answer
# "no", as lint does to a real fabric, but only where the guide says so with "# exit code 1".
try_guides() {
  local guide
  for guide in "$source_dir"/docs/guides/*.md; do
    (
      cd "$(mktemp -dp "$scratch")"
      cp "$1" fabric.topo
      blocks_of "$guide" sh | sed 's/ *# exit code 1.*/ || (($? == 1))/' >commands
      expect '^ *ibweave ' cat commands
      PATH=$build_dir:$PATH bash -exo pipefail commands >log 2>&1 || { echo "$guide failed on $1:" && tail log && exit 1; }
    )
  done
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
  if [[ -n $python ]]; then readme_blocks python | PYTHONPATH=$scratch/prefix/lib/python3/dist-packages "$python" -; fi
}

case $1 in
readme)
  cmake --install "$build_dir" --prefix "$scratch/prefix" >/dev/null
  PATH=$scratch/prefix/bin:$PATH CMAKE_PREFIX_PATH=$scratch/prefix try_readme
  ;;
guides)
  "$build_dir/ibweave" gen director --empty-cards 2 --storage 14 --fail-cables 5 -o director.topo
  try_guides "$scratch/director.topo"
  real=$source_dir/../shared/real/ibnetdiscover/ufm-director.txt
  if [[ -e $real ]]; then try_guides "$real"; fi
  ;;
pip)
  make_origin
  IBWEAVE_BUILD_DIR=$build_dir "$python" -m pip wheel --quiet --no-build-isolation --no-index --no-deps -w wheels ./origin
  try_pip from-wheel wheels/ibweave-*.whl
  CMAKE_ARGS='-DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=' try_pip from-git "git+file://$scratch/origin"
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
  if [[ -n $python ]]; then
    expect 'python3\.[0-9]+, python3-numpy.*libtbb' dpkg-deb --field packages/python3-ibweave_*.deb Depends
    dpkg-deb --extract packages/python3-ibweave_*.deb root
    PYTHONPATH=$scratch/root/usr/lib/python3/dist-packages try_python "$python" "$scratch/root"
  fi
  ;;
fetch)
  make_origin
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
