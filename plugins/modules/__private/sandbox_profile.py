# GNU General Public License v3.0 or later (see LICENSE)
"""The sandbox_profile module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: sandbox_profile
short_description: Find whether bubblewrap needs an AppArmor profile
description:
  - Tries to start a sandbox as the play's user. If AppArmor prevents that, it returns the profile that allows it.
  - Changes nothing, so it works in check mode.
author: slotbench maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
"""

RETURN = r"""
needed:
  description: Whether the sandbox fails, and the profile can cure it.
  type: bool
  returned: success
path:
  description: Where the profile belongs.
  type: str
  returned: success
content:
  description: The profile.
  type: str
  returned: success
parser:
  description: The path of C(apparmor_parser), or null.
  type: str
  returned: success
"""

import os
import shutil
from pathlib import Path

from ...module_utils._grading.cures import APPARMOR_PATH, APPARMOR_PROFILE
from ...module_utils._grading.sandbox import sandbox_problem
from ...module_utils._module import run_module
from ...module_utils._types.codec import Json

ARGUMENT_SPEC: Json = {}


def find_profile() -> Json:
    # A container sees its host's restriction and has no parser. The profile covers one path of bwrap's, and no other.
    parser = shutil.which("apparmor_parser", path=f"{os.environ.get('PATH', '')}:/usr/sbin:/sbin")
    bubblewrap = shutil.which("bwrap")
    curable = parser and bubblewrap and str(Path(bubblewrap).resolve()) in APPARMOR_PROFILE.split()
    needed = bool(curable) and APPARMOR_PATH in sandbox_problem()
    return {"needed": needed, "path": APPARMOR_PATH, "content": APPARMOR_PROFILE, "parser": parser}


def main() -> None:
    run_module(ARGUMENT_SPEC, lambda *_: find_profile())


if __name__ == "__main__":
    main()
