"""The manual's code runs, in a folder that holds the files that it names."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT, Ferrule
from test_model_files import GRAPH
from tflite_cases import convolution
from tflite_graph import Graph

pytestmark = pytest.mark.release_build
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These install or build, and are what `.ci/run` and the tests of installing do.
BUILDING = re.compile(r"(\w+=\S+ )*(make|cmake|pip)\b")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(*languages):
    chosen = [page for page in PAGES if any(blocks(page, name) for name in languages)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.stem)


def save_onnx_model():
    from onnx import TensorProto, helper, save

    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", 4]) for name in "xy")
    save(
        helper.make_model(
            helper.make_graph([helper.make_node("Relu", ["x"], ["y"])], "g", [x], [y])
        ),
        "model.onnx",
    )
    np.save("x.npy", np.ones((3, 4), "f4"))


def prepare(page):
    library = Ferrule().library
    for name in ("model", "old", "new", "digits"):
        shutil.copy(library("digits"), f"{name}.so")
    for name in ("kernels", "plugin"):
        shutil.copy(library(name), ".")
    shutil.copy(ROOT / "tests/fixtures/glow_header.txt", "affine.txt")
    Path("build").symlink_to(BUILD)
    Path("buffers.csv").write_text("id,lower,upper,size\na,0,2,64\nb,1,3,64\n")
    np.save("image.npy", np.zeros((8, 8), np.uint8))
    if page.stem == "models":
        shutil.copy(library("graph_kernels"), "model.so")
        nodes = [node | {"name": name} for node, name in zip(GRAPH["nodes"], "xyz", strict=True)]
        Path("model.json").write_text(json.dumps(GRAPH | {"nodes": nodes}))
    if page.stem == "npu":
        g = Graph("int8", 0)
        g.save(convolution(g, g.input([1, 8, 8, 3])))
        np.save("image.npy", np.zeros((1, 8, 8, 3), "f4"))
    if page.stem == "relax":
        save_onnx_model()


@pages_with("python", "sh")
def test_python_and_commands(page):
    prepare(page)
    script = "\n".join(
        ["import numpy as np; image = np.load('image.npy')", *blocks(page, "python")]
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    if page.stem == "relax":
        shutil.copy("model.so", "old.so")
    lines = [
        line
        for block in blocks(page, "sh")
        for line in block.splitlines()
        if not BUILDING.match(line)
    ]
    path = os.pathsep.join(
        [str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    subprocess.run(["bash", "-ec", "\n".join(lines)], env=os.environ | {"PATH": path}, check=True)


def as_program(snippets):
    """Definitions go outside a function, and a line that shows an error has to raise it."""
    outside = r"^(?:#include.*?$|(?:class|struct) .*?^\};|FERRULE_REGISTER_GLOBAL.*?\}\);$)"
    definitions, bodies = [], []
    for snippet in snippets:
        definitions += re.findall(outside, snippet, re.MULTILINE | re.DOTALL)
        body = re.sub(outside, "", snippet, flags=re.MULTILINE | re.DOTALL)
        caught = r"try { \1 return 1; } catch (const ferrule::Error& error) {"
        caught += r'if (error.message() != "\2") return 2; }'
        bodies.append(
            "{\n" + re.sub(r"^(.*;) +// \w+Error: (.*)$", caught, body, flags=re.MULTILINE) + "}"
        )
    return "\n".join([*definitions, "int main() {", *bodies, "return 0; }"])


def build_and_run(compiler, source, *flags):
    links = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lferrule"]
    subprocess.run([compiler, f"-I{ROOT}/include", *flags, source, *links], check=True)
    subprocess.run(["./a.out"], check=True)


@pages_with("cpp")
def test_cpp(page):
    prepare(page)
    Path("main.cc").write_text(as_program(blocks(page, "cpp")))
    context = ["-include", Path(__file__).with_name("context.h"), Ferrule().library("glow_dynamic")]
    build_and_run("c++", "main.cc", "-std=c++20", "-Wl,--no-as-needed", *context)


@pages_with("c")
def test_c(page):
    prepare(page)
    head = "#include <stdio.h>\nstatic unsigned char pixels[64];\n"
    Path("main.c").write_text(head + as_program(map(textwrap.dedent, blocks(page, "c"))))
    build_and_run("cc", "main.c", "-std=c99", "-pedantic", "-Werror")


@pages_with("cmake")
def test_cmake(page):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", "installed"], check=True)
    shutil.copytree(ROOT / "apps/examples/digits", ".", dirs_exist_ok=True)
    shutil.copytree("generated", ".", dirs_exist_ok=True)
    shutil.copy("classify_linked.cc", "main.cc")
    head = "cmake_minimum_required(VERSION 3.24)\nproject(user C CXX)\n"
    Path("CMakeLists.txt").write_text(head + "".join(blocks(page, "cmake")))
    prefix = f"-DCMAKE_PREFIX_PATH={Path.cwd()}/installed"
    subprocess.run(
        f"cmake -B out -G Ninja {prefix} && cmake --build out && out/app", shell=True, check=True
    )


def test_every_link_leads_somewhere():
    for page in PAGES:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles
                ], (page, anchor)
