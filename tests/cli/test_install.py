"""Ferrule as others build against it: installed, or as a part of their own project."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

pytestmark = pytest.mark.release_build
EXAMPLES = ROOT / "apps/examples"


def run(*command, **environment):
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | environment
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first", "--strip")
    return (folder / "first").rename(folder / "moved")


def build_and_test(source, *flags):
    run("cmake", "-S", source, "-B", "out", "-G", "Ninja", *flags)
    run("cmake", "--build", "out")
    return run("ctest", "--test-dir", "out", "--output-on-failure")


def test_the_examples_build_outside_the_tree_with_lto(prefix):
    shutil.copytree(EXAMPLES, "examples")
    flags = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"]
    assert "0 tests failed out of 6" in build_and_test("examples", *flags)
    assert "ferrule" not in run("ldd", "out/classify_linked")
    assert "tvm-aot" in run(prefix / "bin/ferrule", "inspect", "out/digits.so")


def test_a_project_with_only_c_links_the_static_library(prefix):
    Path("CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.24)
project(user C)
find_package(ferrule 0.1 REQUIRED)
add_executable(user {EXAMPLES}/digits/classify_in_c.c)
target_link_libraries(user PRIVATE ferrule::ferrule)
enable_testing()
add_test(user user {BUILD}/lib/digits.so)
""")
    assert "0 tests failed out of 1" in build_and_test(".", f"-DCMAKE_PREFIX_PATH={prefix}")


@pytest.mark.parametrize("static", [False, True])
def test_c_programs_link_through_pkg_config(prefix, static):
    libraries = next(prefix.rglob("libferrule.a")).parent
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * static, "ferrule"]
    flags = run(*query, PKG_CONFIG_PATH=f"{libraries}/pkgconfig")
    flags = flags.replace("-lferrule", "-l:libferrule.a") if static else flags
    for source, library in [
        (EXAMPLES / "digits/classify_in_c.c", "digits"),
        (ROOT / "tests/host/c_embedder.c", "kernels"),
    ]:
        strict = ["-std=c99", "-pedantic", "-Wall", "-Werror", "-Wl,--gc-sections"]
        run("cc", *strict, source, *flags.split())
        run(
            "./a.out", BUILD / f"lib/{library}.so", LD_LIBRARY_PATH="" if static else str(libraries)
        )


def test_the_shared_library_is_small_versioned_and_exports_only_its_interface(prefix):
    library = next(prefix.rglob("libferrule.so"))
    assert library.stat().st_size < 3.9e6 / 2
    assert re.search(r"SONAME.*libferrule\.so\.0\.1\]", run("readelf", "-d", library))
    headers = " ".join(path.read_text() for path in (prefix / "include").rglob("*.h"))
    declared = set(re.findall(r"\w+", headers)) | {
        "__gnu_f2h_ieee",
        "__gnu_h2f_ieee",
        "__truncdfhf2",
    }
    for line in run("nm", "-DC", "--defined-only", library).splitlines():
        name = re.match(r"\w+ \w (?:.* for |[^(]* )?(?:ferrule::|detail::)*(\w+)", line)[1]
        assert name in declared, line
        assert not name.startswith("TVMFFI")


@pytest.mark.peer
@pytest.mark.parametrize("way", ["add_subdirectory", "FetchContent"])
def test_ferrule_builds_inside_another_project(way):
    take = {
        "add_subdirectory": f"add_subdirectory({ROOT} ferrule)",
        "FetchContent": "include(FetchContent)\n"
        f"FetchContent_Declare(ferrule GIT_REPOSITORY file://{ROOT} GIT_TAG HEAD)\n"
        "FetchContent_MakeAvailable(ferrule)",
    }
    Path("CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.24)
project(user C CXX)
{take[way]}
enable_testing()
add_subdirectory({EXAMPLES} examples)
""")
    assert "0 tests failed out of 6" in build_and_test(".")
