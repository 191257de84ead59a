# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the top of the project.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Debian's package starts OpenSM on every InfiniBand port, at once and after each boot. On a live fabric that would be a
# rival subnet manager, and the tests need it only inside the simulator.
keep_opensm_service_off() {
  local settings=/etc/default/opensm
  if [[ ! -e $settings ]]; then
    echo "Writing PORTS=NONE to $settings, so that the opensm service starts no subnet manager."
    echo 'PORTS=NONE' | as_root tee "$settings" >/dev/null
  elif ! grep -qx 'PORTS=NONE' "$settings"; then
    echo "Installing opensm would start it as $settings says. Set PORTS=NONE there, or install it yourself." >&2
    exit 1
  fi
}

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. You need the equivalents of: $*" >&2
    return
  fi
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  if [[ " ${missing[*]} " == *" opensm "* ]]; then keep_opensm_service_off; fi
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    -o Dpkg::Options::=--force-confold "${missing[@]}"
}

install_build_packages() {
  install_packages g++ cmake ninja-build libcli11-dev libfmt-dev nlohmann-json3-dev libtbb-dev zlib1g-dev \
    libarchive-dev libcsv-dev libpugixml-dev node-d3-zoom libopensm-dev libibumad-dev "$@"
}

install_python_packages() {
  install_build_packages python3-dev pybind11-dev python3-numpy python3-pip python3-setuptools python3-wheel "$@"
}

switch_services_off() {
  local service
  for service; do
    [[ -x /etc/init.d/$service ]] || continue
    echo "Switching the $service service off."
    as_root update-rc.d "$service" disable
    if [[ -d /run/systemd/system ]]; then
      as_root systemctl disable --now "$service"
    else
      as_root "/etc/init.d/$service" stop || true # it fails if it never ran
    fi
  done
}

# Debian's packages start munge and slurmctld, and enable both at boot. The tests run a slurmctld of their own, so
# whichever of the two is new is switched off again, even if the installation fails. One that was there stays as it is.
install_slurm() (
  if [[ -e /etc/slurm/slurm.conf ]] && ! is_installed slurmctld; then
    echo "This machine belongs to a Slurm cluster, so slurmctld is not installed and its test is skipped." >&2
    return
  fi
  new_services=()
  for service in slurmctld munge; do
    is_installed "$service" || [[ -e /etc/init.d/$service ]] || new_services+=("$service")
  done
  trap 'switch_services_off "${new_services[@]}"' EXIT
  install_packages slurmctld slurm-client munge
)

install_test_packages() {
  install_python_packages libgtest-dev libgmock-dev librapidcheck-dev opensm ibsim-utils infiniband-diags ibutils python3 \
    graphviz chromium firefox-esr dpkg-dev file man-db git time bzip2 xz-utils zstd \
    python3-pytest python3-networkx python3-matplotlib python3-venv mypy
  install_slurm
}

# build PRESET [CMAKE_ARGUMENT...]
build() {
  local preset=$1
  shift
  cmake --preset "$preset" --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache || true)" "$@"
  cmake --build --preset "$preset" --parallel "$(nproc)"
}

# The one that the packages above are for. Another, such as pyenv's, may come first in PATH.
system_python() {
  command -p -v python3 || command -v python3
}

# build_with_python [CMAKE_ARGUMENT...]
build_with_python() {
  build release -DIBWEAVE_PYTHON=ON -DPython_EXECUTABLE="$(realpath "$(system_python)")" "$@"
}
