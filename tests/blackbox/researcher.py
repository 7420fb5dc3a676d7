"""Somebody on another machine, who has only a bundle."""

import json
import os
import subprocess


class Bundle:
    def __init__(self, path):
        self.path = path
        self.desk = path.parent / "desk"
        self.desk.mkdir(exist_ok=True)
        self.env = {"PATH": f"{os.environ['AFID_PREFIX']}/bin:/usr/bin:/bin", "B": str(path),
                    "HOME": str(self.desk), "LANG": "C.UTF-8"}
        self.sh("rm -rf in sources && mkdir in && tar -C in -xf $B &&"
                " git clone -q in/sources.bundle sources")
        self.manifest, self.suite, self.recipe = (
            json.loads((self.desk / f"in/{name}.json").read_text())
            for name in ("manifest", "cases", "recipe"))

    def sh(self, script, status=0):
        """The bundle is $B."""
        done = subprocess.run(["bash", "-c", script], cwd=self.desk, env=self.env, input=b"",
                              capture_output=True, timeout=180)
        assert done.returncode == status, done
        return (done.stdout + done.stderr).decode(errors="replace")

    def everything(self):
        """All bytes that it holds, with those of the git objects."""
        return self.sh("cat in/*.* in/blobs/* in/LICENSE 2>/dev/null;"
                       " git -C sources cat-file --batch-all-objects --batch")

    def files(self, side="fixed"):
        return self.sh(f"git -C sources ls-tree -r --name-only origin/{side}").split()

    def verify(self, status=0, prefix=""):
        report = json.loads(self.sh(f"{prefix} afid verify $B --no-sandbox --json", status))
        assert report["verified"] == (status == 0)
        return report

    def attempt(self, edit, options=""):
        """What `afid try` says of the buggy side after a shell command has edited it."""
        self.sh(f"cd sources && git checkout -qf origin/buggy && {edit} && git diff >../try.patch")
        report = json.loads(self.sh(f"afid try $B --no-sandbox --patch try.patch --json {options};"
                                    " echo $? >status"))
        assert self.sh("cat status") == ("0\n" if report["result"] == "pass" else "1\n")
        return report
