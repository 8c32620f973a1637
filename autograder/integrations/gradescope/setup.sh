#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
root=${GRADESCOPE_ROOT:-/autograder}
# Outside the root, which student code may not enter.
tools=${GRADESCOPE_TOOLS:-/opt/autograder}
umask 022
mkdir -p "$tools"

if ! /sbin/ldconfig -p | grep libseccomp.so.2 >/dev/null || ! python3 -m pip --version; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -q
    apt-get install -qy --no-install-recommends ca-certificates libseccomp2 python3-pip
fi

# uv fetches the instructor's version of Python if the image lacks it.
python3 -m pip install --quiet --upgrade --target "$tools/uv" uv
export UV_PYTHON_INSTALL_DIR=$tools/pythons UV_NO_CONFIG=1
"$tools/uv/bin/uv" venv --quiet --python "$(cat "$root/source/python-version")" "$tools/env"
python=$tools/env/bin/python

# Without Landlock, student code runs as another user, who must be able to read the standard
# library. If the image's Python is in a directory that only root can read, use a copy.
as_nobody='import os; os.setgroups([]); os.setgid(65534); os.setuid(65534)'
if ! "$python" -c "$as_nobody; open(os.__file__)" 2>/dev/null; then
    cp -RT "$("$python" -c 'import sys; print(sys.base_prefix)')/" "$tools/python"
    chmod -R a+rX "$tools/python"
    "$tools/uv/bin/uv" venv --quiet --clear --python "$tools/python/bin/python3" "$tools/env"
fi
"$tools/uv/bin/uv" pip install --quiet --python "$python" -r "$root/source/requirements.txt"

packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -R "$root/source/autograder" "$packages/"
chmod -R a+rX,go-w "$packages/autograder"

"$python" -P -m autograder.integrations.gradescope "$root" --verify-only
