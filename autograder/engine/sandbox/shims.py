"""Emulates the calls that the sandbox denies but that ordinary code needs.

Semaphores and shared memory become files in the run's temporary directory, since /dev/shm is shared
by all processes. The sandbox links this file as `sitecustomize`, so that it also applies to any
Python that a notebook starts.
"""

import _multiprocessing
import _posixshmem
import ctypes
import errno
import mmap
import os
import sys
from typing import Any

_SemLock: Any = _multiprocessing.SemLock
SEMAPHORE_BYTES = 64
ABI_VARIABLE = "AUTOGRADER_CONFINED_AT"
_original_replace = os.replace


def _get_backing_path(name: str) -> str:
    return os.path.join(os.environ["TMPDIR"], ".shared-" + name.lstrip("/"))


def _map_semaphore(name: str, flags: int) -> tuple[Any, int]:
    descriptor = os.open(_get_backing_path(name), os.O_RDWR | flags, 0o600)
    try:
        os.ftruncate(descriptor, SEMAPHORE_BYTES)
        libc = ctypes.CDLL(None)
        libc.mmap.restype = ctypes.c_void_p
        # Not the mmap module, which would keep a descriptor open for each lock.
        access = mmap.PROT_READ | mmap.PROT_WRITE
        size, offset = ctypes.c_size_t(SEMAPHORE_BYTES), ctypes.c_long(0)
        return libc, libc.mmap(None, size, access, mmap.MAP_SHARED, descriptor, offset)
    finally:
        os.close(descriptor)


class SemLock(_SemLock):
    name: str | None = None

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> "SemLock":
        libc, address = _map_semaphore(name, os.O_CREAT | os.O_EXCL)
        libc.sem_init(ctypes.c_void_p(address), 1, value)
        if unlink:
            _unlink(name)
        return cls._from_address(address, kind, maxvalue, None if unlink else name)

    @classmethod
    def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str | None) -> "SemLock":
        return cls._from_address(
            handle if name is None else _map_semaphore(name, 0)[1], kind, maxvalue, name
        )

    @classmethod
    def _from_address(cls, address: int, kind: int, maxvalue: int, name: str | None) -> "SemLock":
        lock = super()._rebuild(address, kind, maxvalue, None)
        lock.name = name
        return lock


def _unlink(name: str) -> None:
    os.unlink(_get_backing_path(name))


def _open(name: str, flags: int, mode: int = 0o600) -> int:
    return os.open(_get_backing_path(name), flags, mode)


def _truncate(path: Any, length: int) -> None:
    with open(path, "r+b", closefd=not isinstance(path, int)) as file:
        file.truncate(length)


def _move(src: Any, dst: Any, **dir_fds: Any) -> None:
    try:
        _original_replace(src, dst, **dir_fds)
    except OSError as error:
        if error.errno != errno.EXDEV or dir_fds:
            raise
        import shutil

        if os.path.isdir(src):
            shutil.copytree(src, dst, symlinks=True, dirs_exist_ok=True)
            shutil.rmtree(src)
        else:
            shutil.copyfile(src, dst)
            os.unlink(src)


def _can_read_own_proc_entry() -> bool:
    try:
        os.close(os.open("/proc/self/stat", os.O_RDONLY))
    except OSError:
        return False
    return True


def install() -> None:
    vars(_multiprocessing).update(SemLock=SemLock, sem_unlink=_unlink)
    vars(_posixshmem).update(shm_open=_open, shm_unlink=_unlink)
    from multiprocessing import context, heap

    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    # Colab's default is `fork`, the only method under which a pool can call a notebook's functions.
    vars(context._default_context)["_default_context"] = context._default_context.get_context(
        "fork"
    )
    # A fork server needs a Unix socket. Spawning behaves the same, but is slower.
    for name in ("_Popen", "_start_method"):
        setattr(context.ForkServerProcess, name, vars(context.SpawnProcess)[name])
    abi = int(os.environ.get(ABI_VARIABLE, 0))
    if abi < 3:  # Landlock cannot guard `truncate`, so seccomp refuses it.
        vars(os).update(truncate=_truncate)
    if abi == 1:  # Landlock denies moving a file to another directory.
        vars(os).update(rename=_move, replace=_move)


if __name__ == "sitecustomize":
    install()
    # The sandbox denies a new process its own /proc entry. joblib's workers crash if psutil
    # imports and then cannot read that, and they run normally if the import fails.
    if not _can_read_own_proc_entry():
        sys.modules["psutil"] = None  # type: ignore[assignment]
