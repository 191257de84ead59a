"""Has CMake build the package's native part for pip. IBWEAVE_BUILD_DIR names a folder where it is built already."""
import importlib.util
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path(__file__).resolve().parent
WORK = "build/setuptools"


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        folder = os.environ.get("IBWEAVE_BUILD_DIR", self.build_temp)
        if "IBWEAVE_BUILD_DIR" not in os.environ:
            options = ["-DIBWEAVE_PYTHON=ON", "-DIBWEAVE_PROGRAMS=OFF", f"-DPython_EXECUTABLE={sys.executable}"]
            if (pybind11 := importlib.util.find_spec("pybind11")) and pybind11.origin:  # or else the system's
                options.append(f"-DCMAKE_PREFIX_PATH={Path(pybind11.origin).parent}")
            options += shlex.split(os.environ.get("CMAKE_ARGS", ""))
            subprocess.run(["cmake", "-S", SOURCE, "-B", folder, "-G", "Ninja", *options], check=True)
            subprocess.run(["cmake", "--build", folder, "--target", "ibweave_python"], check=True)
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        self.copy_file(str(Path(folder, "python", "ibweave", target.name)), str(target))


os.makedirs(WORK, exist_ok=True)
setup(version=re.findall(r"project\(ibweave VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[0],
      packages=["ibweave"], package_dir={"ibweave": "apps/python/ibweave"},
      package_data={"ibweave": ["py.typed", "*.pyi"]}, ext_modules=[Extension("ibweave._core", [])],
      cmdclass={"build_ext": BuildWithCMake}, options={"build": {"build_base": WORK}, "egg_info": {"egg_base": WORK}})
