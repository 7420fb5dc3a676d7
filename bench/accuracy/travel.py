"""Takes a triple to a researcher who has nothing but its bundle."""

import json
import shlex
from dataclasses import dataclass

from machine import Machine


@dataclass
class Journey:
    trouble: str = ""
    guards: int = 0


def travel(machine: Machine, fault: int) -> Journey:
    """It has to verify, to accept both of its patches, and to refuse an empty one."""
    desk = shlex.quote(str(machine.base / f"desk{fault}"))
    there = f"cd {desk} && export HOME=$PWD AFID_HOME=$PWD/state && "
    attempt = there + "afid try bundle --no-sandbox --patch "
    for command, status in [
            (f"mkdir {desk} && afid export {fault} -o {desk}/bundle", 0),
            (there + "tar -xf bundle && afid verify bundle --no-sandbox", 0),
            (attempt + "fix.patch", 0), (attempt + "full.patch", 0), (attempt + "/dev/null", 1)]:
        ending = machine.attempt(command)
        if ending.status != status or "missing-environment" in ending.text:
            return Journey(f"`{command.rpartition('&& ')[2]}`: {ending.text[-400:]}")
    return Journey(guards=len(json.loads(machine.run(there + "cat cases.json")).get("guards", [])))
