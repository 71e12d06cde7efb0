#!/usr/bin/env bash
# Runs `make demo` in fresh clones: on conda-forge's Python 3.10 and 3.13, and with every dependency
# at its lower bound. It needs micromamba and about half an hour. Under root, it installs as nobody.
#
# scripts/check_installs.sh FOLDER [3.10] [3.13] [lowest]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
folder=$(realpath -m "${1:?Name a scratch folder.}")
shift
(($#)) || set -- 3.10 3.13 lowest

for case in "$@"; do
  home=$folder/$case
  mkdir -p "$folder"
  mkdir "$home"
  packages=("python=$case" pytorch-cpu)
  user=(env "HOME=$home" "XDG_CACHE_HOME=$home/cache")
  git clone -q "$checkout" "$home/netduel"
  cd "$home/netduel"
  if [ "$case" = lowest ]; then
    sed -n '/^\[project.optional/q; p' pyproject.toml | grep -oP '"\K[\w-]+>=[\d.]+' |
      sed 's/>=/==/' >"$home/lowest.txt"
    packages=(python=3.10 "pytorch-cpu=$(sed -n 's/^torch==//p' "$home/lowest.txt")")
    sed -i '/^torch==/d' "$home/lowest.txt"
    user+=("PIP_CONSTRAINT=$home/lowest.txt")
  fi
  micromamba create -qy -p "$home/python" -c conda-forge "${packages[@]}"
  if ((EUID == 0)); then
    chown -R nobody "$home/netduel"
    chown nobody "$home"
    user=(runuser -u nobody -- "${user[@]}")
  fi
  "${user[@]}" make demo "PYTHON=$home/python/bin/python"
  "${user[@]}" .venv/bin/netduel run --help >/dev/null
  test -s runs/demo-*/report.html
  echo "$case: the demo ran."
done
