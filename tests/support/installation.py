"""A second installation, with its own copy of core and everything else from the first."""

import shutil
import sysconfig
import venv
from pathlib import Path

import recall_core
from support.sandbox import BIN


class Installation:
    def __init__(self, folder, top="#!{python}"):
        """`top` is how the installer's own scripts begin."""
        venv.create(folder, symlinks=True)
        self.bin = folder / "bin"
        packages = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
        shared = sysconfig.get_path("purelib")
        (packages / "shared.pth").write_text(f"import site; site.addsitedir({shared!r})\n")
        self.core = packages / "recall_core"
        self.install_core()
        for name in ("recall", "recall-hook"):
            shutil.copy(BIN / name, self.bin)
            (self.bin / f"{name}.py").write_text(top.format(python=self.bin / "python") + "\nimport sys\n")

    def install_core(self):
        """Replace core with a new copy, as an upgrade would."""
        shutil.rmtree(self.core, ignore_errors=True)
        shutil.copytree(recall_core.__path__[0], self.core, copy_function=shutil.copyfile)
