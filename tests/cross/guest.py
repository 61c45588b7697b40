"""Debian on another CPU, under qemu-system: its kernel writes true cores and lets jloupe trace processes."""

import lzma
import os
import shlex
import shutil
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.jdks import BUILD, CACHE, ROOT
from support.processes import spawn

GUESTS = Path(os.environ.get("JLOUPE_GUESTS") or CACHE.parent / "guests")
# In the order of their needs. Each kernel has some of them built in.
MODULES = """virtio virtio_ring virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci
    netfs fscache 9pnet 9pnet_virtio 9p""".split()
KERNEL_OPTIONS = "loglevel=1 panic=-1 mitigations=off cryptomgr.notests"
# With a finer clock, a thread that is single-stepped never gets out of the vDSO's loop that reads it.
COARSE_CLOCK = "clocksource=jiffies highres=off nohz=off"
INIT = """#!/busybox sh
for module in /*.ko; do /busybox insmod $module; done
/busybox mount -t 9p -o trans=virtio,ro,cache=loose,msize=512000 root /root
/busybox mount -t 9p -o trans=virtio,msize=512000 work /root/work
/busybox mount -t proc proc /root/proc
/busybox mount -t devtmpfs dev /root/dev
/busybox mount -t tmpfs -o size=90% tmp /root/tmp
/busybox mkdir /root/tmp/bin
/busybox chroot /root busybox --install -s /tmp/bin
/busybox stty -echo
PATH=/usr/bin:/tmp/bin exec /busybox chroot /root busybox sh -c \
    'ulimit -c unlimited; while echo "@@ $?"; read -r line; do eval "$line" </dev/null; done'
"""


@dataclass(frozen=True)
class Cpu:
    debian: str
    gnu: str
    machine: str
    kernel_options: str
    releases: tuple[int, ...]

    @property
    def root(self) -> Path:
        return GUESTS / self.debian

    @property
    def build(self) -> Path:
        return BUILD / "cross" / self.gnu


CPUS = [
    # With signed return addresses, as on current servers.
    Cpu("arm64", "aarch64", "aarch64 -M virt -cpu max,pauth-impdef=on,sve=off",
        f"console=ttyAMA0 {COARSE_CLOCK}", (17, 21, 25)),
    Cpu("ppc64el", "powerpc64le", "ppc64 -M pseries,x-vof=on -cpu power9", "console=hvc0", (17,)),
    # HotSpot refuses five levels of page tables.
    Cpu("riscv64", "riscv64", "riscv64 -M virt", f"console=ttyS0 no5lvl {COARSE_CLOCK}", (21, 25)),
]


def cross_compile(cpu: Cpu) -> None:
    options = [f"-DJLOUPE_CPU={cpu.gnu}", f"-DCMAKE_SYSROOT={cpu.root}", "-DJLOUPE_WERROR=ON", "-DJLOUPE_TESTS=ON"]
    toolchain = ["--toolchain", ROOT / "cmake/cross.cmake", "--log-level=WARNING", "-Wno-dev"]
    subprocess.run(["cmake", "-S", ROOT, "-B", cpu.build, *toolchain, *options], check=True)
    subprocess.run(["cmake", "--build", cpu.build, "-j", str(os.cpu_count())], check=True)


def make_initramfs(cpu: Cpu, folder: Path) -> Path:
    files = folder / "initramfs"
    shutil.rmtree(files, ignore_errors=True)
    (files / "root").mkdir(parents=True)
    shutil.copy(cpu.root / "usr/bin/busybox", files)
    (files / "init").write_text(INIT)
    (files / "init").chmod(0o755)
    for order, name in enumerate(MODULES):
        for module in (cpu.root / "usr/lib/modules").rglob(f"{name}.ko*"):
            with (lzma.open if module.suffix == ".xz" else open)(module, "rb") as content:
                (files / f"{order:02}.ko").write_bytes(content.read())
    subprocess.run("ls | cpio --quiet -o -H newc >../initramfs.cpio", shell=True, cwd=files, check=True)
    return folder / "initramfs.cpio"


class Guest:
    """A shell on a machine without a network. It sees `folder` as /work."""

    def __init__(self, cpu: Cpu, folder: Path):
        self.cpu, self.folder = cpu, folder
        # In the root, where --sysroot finds them too.
        (cpu.root / "tests").mkdir(exist_ok=True)
        for built in ("jloupe", "libjloupe-agent.so", "tests/stack/stepper", "test-libraries/libnatives.so"):
            shutil.copy(cpu.build / built, cpu.root / "tests")
        (kernel,) = (cpu.root / "boot").glob("vmlinu*")
        self.monitor, their_end = socket.socketpair()
        self.process = spawn(
            [
                *f"qemu-system-{cpu.machine} -m 2G -nodefaults -display none -serial stdio -no-reboot".split(),
                *("-chardev", f"socket,id=monitor,fd={their_end.fileno()}", "-mon", "chardev=monitor"),
                *("-kernel", str(kernel), "-initrd", str(make_initramfs(cpu, folder))),
                *("-append", f"{cpu.kernel_options} {KERNEL_OPTIONS}"),
                *("-virtfs", f"local,path={cpu.root},mount_tag=root,security_model=none,readonly=on"),
                *("-virtfs", f"local,path={folder},mount_tag=work,security_model=mapped-xattr"),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[their_end.fileno()],
        )
        their_end.close()
        self.await_prompt()
        # The kernel writes a core a page at a time, which is slow on a shared folder.
        self.run("ip link set lo up && echo /tmp/core >/proc/sys/kernel/core_pattern")

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.monitor.close()

    def interrupt_anywhere(self, state: str) -> None:
        """Without this, qemu takes interrupts only at jumps. Its 8.1 renamed the command."""
        self.monitor.sendall(f"singlestep {state}\none-insn-per-tb {state}\n".encode())

    def await_prompt(self) -> tuple[int, str]:
        assert self.process.stdout
        said = ""
        while "@@ " not in (line := self.process.stdout.readline()):
            assert line, f"the guest has stopped: {said}"
            said += line
        last_words, _, status = line.rpartition("@@ ")
        return int(status), said + last_words

    def run(self, command: str) -> str:
        assert self.process.stdin
        self.process.stdin.write(command + "\n")
        self.process.stdin.flush()
        status, said = self.await_prompt()
        assert status == 0, (command, status, said)
        return said

    def bring(self, path: Path) -> str:
        """Copies a file or folder in, and returns its path there."""
        subprocess.run(["cp", "-r", path, self.folder], check=True)
        return shlex.quote(f"/work/{path.name}")
