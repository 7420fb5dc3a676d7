"""Python loads this at its start. It installs the reporter, and then loads the module it hides."""

import contextlib
import importlib
import os
import sys

if "AFID_TEST_FOLDER" in os.environ:
    import afid_results
    import afid_unittest

    afid_unittest.install(afid_results.take_folder())

sys.path.remove(os.path.dirname(__file__))
this_module = sys.modules.pop(__name__)
with contextlib.suppress(ImportError):
    importlib.import_module(__name__)
sys.modules.setdefault(__name__, this_module)
