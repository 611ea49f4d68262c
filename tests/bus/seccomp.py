"""Makes a system call fail for a process and its children, as an old kernel or a sandbox does."""

import ctypes
import errno
import platform
import struct

SECCOMP = {"x86_64": 317, "aarch64": 277}[platform.machine()]
LANDLOCK_CREATE_RULESET = 444


def without_call(call, error=errno.ENOSYS):
    """Gives a `preexec_fn`."""

    def forbid():
        load_call, if_equal, answer = 0x20, 0x15, 0x06
        refuse, allow = 0x00050000 | error, 0x7FFF0000
        steps = [(load_call, 0, 0, 0), (if_equal, 0, 1, call), (answer, 0, 0, refuse), (answer, 0, 0, allow)]
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        program = struct.pack("HP", len(steps), ctypes.addressof(code))
        no_new_privileges, set_seccomp, by_filter = 38, 22, 2
        prctl = ctypes.CDLL(None).prctl
        assert prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
        assert prctl(set_seccomp, ctypes.c_ulong(by_filter), program) == 0

    return forbid
