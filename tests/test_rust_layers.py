"""Checks that imports between Rust modules are layered and acyclic."""

import re
from graphlib import CycleError, TopologicalSorter

import pytest
from helpers import ROOT

# Each string is a layer. A module may import only from the layers listed after its layer.
CORE_LAYERS = [
    "rank exclusivity corpus matching row_statistics",
    "scanned_matrix",
    "scan",
    "measures",
    "topic_row",
    "column_statistics thresholds",
    "request select",
    "matrix",
    "math memory executor prefetch",
    "error",
]


def find_imports(crate):
    """Map the module path of each file in `crate` to the module paths that it references."""
    source_directory = ROOT / "rust" / crate / "src"
    imports_by_module = {}
    for file in source_directory.rglob("*.rs"):
        module = tuple(
            part
            for part in file.relative_to(source_directory).with_suffix("").parts
            if part != "mod"
        )
        if module[0] in ("lib", "tests"):
            continue
        code = re.sub("//.*", "", file.read_text("utf-8"))
        assert not re.search(r"(crate|super|self)::[{*]", code), f"{file}: name each module"
        roots = {"crate": (), "super": module[:-1], "self": module}
        paths = re.findall(r"\b(crate|super|self)((?:::\w+)+)", code)
        imports_by_module[module] = {
            roots[root] + tuple(relative_path.split("::")[1:]) for root, relative_path in paths
        }
    return imports_by_module


def test_core_modules_import_only_from_lower_layers():
    layer_indices = {
        name: layer_index for layer_index, layer in enumerate(CORE_LAYERS) for name in layer.split()
    }
    for module, paths in find_imports("core").items():
        for path in paths:
            assert path[0] == module[0] or layer_indices[path[0]] > layer_indices[module[0]], (
                module,
                path,
            )


@pytest.mark.parametrize(
    "crate", ["core", "vocabulary", "tokenizer", "rds", "delimited", "bindings"]
)
def test_crate_has_no_import_cycles(crate):
    imports_by_module = find_imports(crate)
    graph = {
        module: {path[:2] if path[:2] in imports_by_module else path[:1] for path in paths}
        - {module}
        for module, paths in imports_by_module.items()
    }
    assert any(graph.values())
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(f"import cycle in crate {crate}: {error.args[1]}")
