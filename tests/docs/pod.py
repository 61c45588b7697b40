"""A pod without Kubernetes: namespaces and cgroups as a container runtime makes them, and a stand-in for kubectl.

No kubectl runs. `Pod.kubectl` does what Kubernetes does for the few forms that the manual uses, and refuses any other.
"""

import argparse
import contextlib
import shutil
import subprocess
import sysconfig
import time
from pathlib import Path

from support.cgroups import Cgroup
from support.processes import spawn

# What containerd gives a container whose security context says nothing.
USUAL_CAPABILITIES = ("chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service net_raw sys_chroot "
                      "mknod audit_write setfcap").split()
AS_THE_APP = ["--reuid=1000", "--regid=1000", "--clear-groups", "--bounding-set=-all", "--no-new-privs"]
# The arguments are the root, the options that mount the container's own cgroup, and the host's folders to show.
ENTER = """
root=$1 cgroup=$2; shift 2
mount --bind "$root" "$root" && cd "$root" && mkdir -p proc old sys/fs/cgroup && mkdir -m 1777 tmp
while [ "$1" != -- ]; do mkdir -p ".${1#*:}"; mount --bind -o ro "${1%:*}" ".${1#*:}"; shift; done; shift
mount -t proc proc proc && mount $cgroup none sys/fs/cgroup && mount -o remount,bind,ro sys/fs/cgroup
cp "$(command -v setpriv)" "$(command -v umount)" . && PATH=$PATH:/usr/sbin:/sbin pivot_root . old
/umount -l /old && exec /setpriv "$@"
"""


class Pod(contextlib.ExitStack):
    """Its container `app` runs as user 1000. Use it in a `with`, which ends all that runs in it."""

    def __init__(self, name, folder, is_restricted):
        super().__init__()
        self.name, self.folder, self.is_restricted = name, folder, is_restricted
        self.containers = {}

    def start(self, name, pids, shown, credentials, command, limit=None, **options):
        group = self.enter_context(Cgroup("memory"))
        if limit:
            group.limit_memory(limit)
        (self.folder / name).mkdir()
        libraries = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}"
        shown = [f"{libraries}:{libraries}", *(f"{each}:{each}" for each in ("/lib64", "/dev") if Path(each).exists()),
                 f"{libraries}:{libraries.removeprefix('/usr')}", *shown]
        cgroup = "-t cgroup -o memory" if group.version == 1 else "-t cgroup2"
        process = spawn([*group.launcher, *pids, "unshare", "--mount", "--cgroup", "sh", "-ec", ENTER, "-",
                         self.folder / name, cgroup, *shown, "--", *credentials, *command], **options)
        self.callback(process.wait)
        self.callback(process.kill)
        while True:
            assert process.poll() is None, f"the container {name} did not start"
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            if children and Path(f"/proc/{children[0]}/comm").read_text().strip() == Path(command[0]).name:
                self.containers[name] = (children[0], group, credentials)
                return
            time.sleep(0.02)

    def start_app(self, java, classes, arguments, limit, log):
        """Its image has the Java runtime and the C libraries, but no shell and none of the JDK's tools."""
        (self.folder / "bin").mkdir()
        shutil.copy(java.tool("java"), self.folder / "bin")
        shown = [f"{self.folder}/bin:/opt/java/bin", f"{java.home}/lib:/opt/java/lib", f"{classes}:/app",
                 *(f"{each}:{each}" for each in Path("/etc").glob("java-*"))]
        self.start("app", ["unshare", "--pid", "--fork", "--kill-child"], shown, AS_THE_APP,
                   ["/opt/java/bin/java", "-cp", "/app", *arguments], limit, stdout=log, stderr=log)

    def debug(self, pod, target, profile, image, container, command):
        assert (pod, image, profile) == (self.name, "busybox", "restricted" if self.is_restricted else "general")
        as_root = ["--bounding-set=-all," + ",".join(f"+{each}" for each in [*USUAL_CAPABILITIES, "sys_ptrace"])]
        self.start(container, ["nsenter", "-t", self.containers[target][0], "--pid"], ["/usr/bin:/usr/bin"],
                   AS_THE_APP if self.is_restricted else as_root, command)

    def execute(self, pod, container, command, **options):
        assert pod == self.name
        pid, group, credentials = self.containers[container]
        entering = [*group.launcher, "nsenter", "-t", pid, "--pid", "--mount", "--cgroup", "/setpriv", *credentials]
        result = subprocess.run([*entering, *command], capture_output=True, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def copy(self, source, destination, container):
        if ":" in source:
            pod, path = source.split(":")
            (self.folder / destination).write_bytes(self.execute(pod, container, ["cat", path]))
        else:
            pod, path = destination.split(":")
            self.execute(pod, container, ["sh", "-c", 'cat >"$0" && chmod +x "$0"', path],
                         input=(self.folder / source).read_bytes())

    def kubectl(self, verb, *words):
        """Returns what the command in the container printed."""
        end = words.index("--") if "--" in words else len(words)
        parser = argparse.ArgumentParser(allow_abbrev=False)
        parser.add_argument("-c", dest="container", required=True)
        for name in {"debug": ["pod", "--target", "--profile", "--image"], "exec": ["pod"],
                     "cp": ["source", "destination"]}[verb]:
            parser.add_argument(name)
        given = vars(parser.parse_args(words[:end]))
        if verb == "cp":
            return self.copy(**given)
        return (self.debug if verb == "debug" else self.execute)(**given, command=words[end + 1:])
