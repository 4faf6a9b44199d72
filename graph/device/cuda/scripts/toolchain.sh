# shellcheck shell=bash
# Finds the CUDA headers and compiler. The scripts beside this one source it.
set -euo pipefail

package=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
root=$(cd "$package/../../.." && pwd)
work=$root/.cache/gpu
cache=${XDG_CACHE_HOME:-$HOME/.cache}/knowtrace
toolkit=${KNOWTRACE_TOOLKIT:-$cache/cuda-12.9}
nvcc_version=12.9.86 # the one that makes the committed PTX, byte for byte

fail() {
  echo "$*" >&2
  exit 1
}

# find_headers prints the folder of a cuda.h of CUDA 12 or 13.
find_headers() {
  local home include
  for home in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "$(dirname "$(dirname "$(command -v nvcc || echo /)")")" \
    "${CONDA_PREFIX:-}" /usr/local/cuda /opt/cuda /usr/local/cuda-1[23]* /usr "$toolkit"; do
    for include in "$home/include" "$home"/targets/*/include; do
      if [ -n "$home" ] && grep -Eqs '^#define CUDA_VERSION +1[23][0-9]{3}' "$include/cuda.h"; then
        echo "$include"
        return
      fi
    done
  done
  return 1
}

# use_headers sets up cgo. Our cuda.h and our empty libcuda.a must come before the machine's own.
use_headers() {
  local driver=$package/internal/driver
  export CGO_ENABLED=1
  export CGO_CFLAGS="-O2 -Wno-deprecated-declarations '-I$driver/include' '-I$1'"
  export CGO_LDFLAGS="'-L$driver/lib'"
}

# conda_create PREFIX PACKAGE... installs from conda-forge.
conda_create() {
  local manager
  manager=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "Cannot install ${*:2}: there is no micromamba, mamba or conda on the PATH. Install one of them."
  echo "Installing ${*:2} in $1" >&2
  "$manager" create --quiet --yes --override-channels -c conda-forge -p "$@" >&2
}

# use_compiler puts the right nvcc and ptxas on the PATH, installing them (65 MB) if need be.
use_compiler() {
  command -v g++ >/dev/null || fail "g++ is needed: on Debian, apt-get install g++."
  PATH=$toolkit/bin:$PATH
  if [[ $(nvcc --version 2>/dev/null) != *"V$nvcc_version"* ]]; then
    [ "$(uname -sm)" = "Linux x86_64" ] || fail "nvcc $nvcc_version is needed, and is installed unasked only on Linux for x86-64."
    conda_create "$toolkit" cuda-version=12.9 "cuda-nvcc-tools=$nvcc_version" cuda-{cudart,crt,driver}-dev_linux-64
    hash -r
  fi
  # conda-forge's nvcc looks for its own back end in the wrong place.
  if [ -d "$toolkit/nvvm" ]; then ln -sfn ../../nvvm "$toolkit/targets/x86_64-linux/nvvm"; fi
}

# Each module is named for the oldest compute capability that runs it.
modules='75 80 90'

# compile_ptx makes each module in $work as PTX 8.0, which every driver for CUDA 12 takes. nvcc
# writes its own version whatever it uses. ptxas refuses any feature newer than the one
# stated, and the only one is a hint about unused bytes of the arguments.
compile_ptx() {
  local module
  mkdir -p "$work"
  for module in $modules; do
    (cd "$package/kernels" && nvcc -std=c++17 "-arch=compute_$module" -ftz=true -allow-unsupported-compiler -Werror all-warnings -ptx "sm$module.cu" -o "$work/sm$module.ptx")
    sed -i 's/^\.version .*/.version 8.0/; /used_bytes_mask/d' "$work/sm$module.ptx"
  done
}
