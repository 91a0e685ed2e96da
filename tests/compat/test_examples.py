"""The examples and client packages, each built outside the checkout as its comment says."""

import shutil
import sys
import zipfile

import pytest

from support import DEPS, ROOT
from support.processes import clean_environment, java_home, output_of
from support.warehouses import text_table

PRINTED = "rows: 100\nestimate: 7\n"


@pytest.fixture
def arguments(server, client, db):
    text_table(client, db, "t", "id int", [(i % 7,) for i in range(100)])
    server.cli("analyze", db)
    return ["127.0.0.1", str(server.port), db, "t", "SELECT DISTINCT id FROM t"]


def prepare(folder, language, generator=None):
    """Returns a function that runs a command beside a copy of the example."""
    shutil.copytree(ROOT / "examples" / language, folder, dirs_exist_ok=True)

    def run(*command, **env):
        return output_of(*command, cwd=folder, env=clean_environment(**env))

    if generator:
        run("thrift", "-r", "--gen", generator, "-out", ".", ROOT / "thrift/statstore.thrift")
    return run


def test_python(tmp_path, arguments):
    assert prepare(tmp_path, "python", "py")(sys.executable, "estimate.py", *arguments) == PRINTED


def test_java(tmp_path, arguments):
    run = prepare(tmp_path, "java", "java:generated_annotations=suppress")
    jars = [
        next((DEPS / "jars/hive-4").glob(f"{name}-*.jar")) for name in ("libthrift", "slf4j-api")
    ]
    path = ":".join(map(str, [".", *jars]))
    run(java_home() / "bin/javac", "-J-XX:TieredStopAtLevel=1", "Estimate.java", CLASSPATH=path)
    assert run(java_home() / "bin/java", "Estimate", *arguments, CLASSPATH=path) == PRINTED


def test_go(tmp_path, arguments):
    run = prepare(tmp_path, "go")
    run("cp", "-r", ROOT / "thrift", "idl")
    run("sed", "-i", "/skewedColValueLocationMaps/d", "idl/objects.thrift")
    run(
        "thrift",
        "-r",
        "--gen",
        "go:package_prefix=example/,skip_remote",
        "-out",
        ".",
        "idl/statstore.thrift",
    )
    assert run("go", "run", "-gcflags=example/...=-N -l", ".", *arguments) == PRINTED


def test_the_cmake_package_with_every_released_header(tmp_path, arguments):
    run = prepare(tmp_path, "cpp")
    run("cmake", "--install", ROOT / "build", "--prefix", "installed", "--component", "development")
    released = (ROOT / "tests/data/released_headers.txt").read_text().split()
    with (tmp_path / "estimate.cc").open("a") as program:
        program.writelines(f'#include "{header}"\n' for header in released)
    run("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tmp_path}/installed")
    run("cmake", "--build", "build")
    assert run(tmp_path / "build/estimate", *arguments) == PRINTED


def test_the_python_package(tmp_path, server, db, arguments):
    output_of("/usr/bin/python3", "-m", "venv", tmp_path)
    output_of(tmp_path / "bin/pip", "install", ROOT / "client/python")
    script = (
        "import statstore, sys; print(statstore.Client(sys.argv[1]).describe(sys.argv[2]).rows)"
    )
    assert output_of(tmp_path / "bin/python", "-Ic", script, server.uri, f"{db}.t") == "100\n"
    script = "import statstore; print(statstore.extension_jar('4.0.1'), end='')"
    with zipfile.ZipFile(output_of(tmp_path / "bin/python", "-Ic", script)) as jar:
        classes = [name for name in jar.namelist() if name.endswith(".class")]
    assert "statstore/spark/StatstoreExtension.class" in classes
    assert all("statstore/" in name for name in classes)
    assert (tmp_path / "bin/statstore_analyze.py").exists() and list(
        tmp_path.rglob("statstore/py.typed")
    )
