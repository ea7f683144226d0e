"""Release of freed memory to the operating system."""

import ctypes
import gc
import platform
import sys


def release_freed_memory() -> None:
    gc.collect()
    if "torch" in sys.modules:
        sys.modules["torch"].cuda.empty_cache()  # the trainer's process may need the GPU next
    trim_heap()


def trim_heap() -> None:
    """Release the allocators' free pages, which can hold gigabytes after tensors and tables."""
    if "pyarrow" in sys.modules:
        sys.modules["pyarrow"].default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
