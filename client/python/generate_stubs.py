"""Adds the package statstore_thrift to the wheel, generated from the IDL, and the Spark
extension's jars if they have been built."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GenerateStubs(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("thrift") is None:
            raise RuntimeError(
                "statstore needs the Thrift compiler to build: thrift-compiler on Debian"
            )
        self._folder = tempfile.TemporaryDirectory()
        for name in ("statstore", "tasks"):
            idl = Path(self.root).parents[1] / "thrift" / f"{name}.thrift"
            subprocess.run(
                ["thrift", "-r", "--gen", "py", "-out", self._folder.name, idl], check=True
            )
        build_data["force_include"][f"{self._folder.name}/statstore_thrift"] = "statstore_thrift"
        for jar in Path(self.root).parents[1].glob("build/packages/statstore-spark-*.jar"):
            build_data["force_include"][str(jar)] = f"statstore/jars/{jar.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
