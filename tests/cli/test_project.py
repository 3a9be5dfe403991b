"""The docs agree with the code."""

import re


def test_each_layer_includes_only_those_above_it(request):
    root = request.config.rootpath
    layers = re.findall(
        r"^\| `(\w+)` \|", (root / "docs/architecture.md").read_text(), re.MULTILINE
    )
    assert sorted(layers) == sorted(path.name for path in (root / "src").iterdir())
    for rank, layer in enumerate(layers):
        for folder in (root / "src" / layer, root / "include/ferrule" / layer):
            for path in folder.rglob("*.*"):
                included = set(re.findall(r'#include "(?:ferrule/)?(\w+)/', path.read_text()))
                assert included <= {"tvm", "ferrule", *layers[: rank + 1]}, path


def test_every_flag_in_the_docs_exists(ferrule, request):
    commands = ["run", "inspect", "call", "bench", "compare", "pack", "plan"]
    known = ferrule("--help") + "".join(ferrule(command, "--help") for command in commands)
    for page in ["command-line", "models", "memory", "packages", "relax"]:
        for flag in re.findall(
            r"--[a-z][\w-]+", (request.config.rootpath / f"docs/{page}.md").read_text()
        ):
            assert flag.replace("_", "-") in known
