"""Each way to install the package, into a new environment outside the checkout.

Only one build uses the release profile: that of a wheel from the sdist, which tests both archives.
"""

import os
import subprocess
import sys
import tarfile
import tomllib
import zipfile

import pytest
from helpers import ROOT, load_expected

pytestmark = pytest.mark.packaging

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
OLDEST_PYTHON = os.environ.get("OLDEST_PYTHON", "python3.13")
# The tests that need gensim, and those that exercise what differs between versions of NumPy,
# polars, pandas and the extras.
OLDEST_VERSION_TESTS = [
    "tests/sources/test_document_formats.py",
    "tests/sources/test_gensim.py",
    "tests/sources/test_table_rules.py",
    "tests/sources/test_tables.py",
    "tests/test_classes.py",
    "tests/test_counts.py",
    "tests/test_docs.py",
    "tests/test_model.py",
    "tests/test_stored_models.py",
    "tests/test_texts.py",
    "tests/test_word_lists.py",
]


def run_command(*command, cwd, **variables):
    # Sharing the target directory saves compiling the dependencies again.
    environment = os.environ | {"CARGO_TARGET_DIR": str(ROOT / "target")} | variables
    process = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def install_packages(directory, *requirements, python=sys.executable, **variables):
    """Install into the environment in `directory`, and return its directory of scripts."""
    environment = directory / "env"
    run_command(python, "-m", "venv", "--without-pip", environment, cwd=directory)
    pip = (sys.executable, "-m", "pip", "--python", environment)
    run_command(*pip, "install", "--no-compile", *requirements, cwd=directory, **variables)
    return environment / ("Scripts" if os.name == "nt" else "bin")


def assert_labels_the_example(scripts):
    command = (scripts / "topicterms", "--example", "--shrink", "-n", "5")
    output = run_command(*command, cwd=scripts)
    for words in load_expected("inaugural_stm")["labelTopics"]["frex"]:
        assert ", ".join(words[:5]) in output


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sdist")
    maturin = install_packages(directory, *PROJECT["build-system"]["requires"]) / "maturin"
    run_command(maturin, "sdist", "--out", directory, cwd=ROOT)
    (path,) = directory.glob("*.tar.gz")
    return path


@pytest.fixture(scope="module")
def wheel(sdist, tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    run_command(sys.executable, "-m", "pip", "wheel", "--no-deps", sdist, cwd=directory)
    (path,) = directory.glob("*.whl")
    return path


@pytest.mark.xdist_group("release")
def test_the_wheel_built_from_the_sdist_labels_the_example(wheel, tmp_path):
    assert_labels_the_example(install_packages(tmp_path, wheel))


@pytest.mark.xdist_group("release")
def test_archive_contents(sdist, wheel):
    assert f"-cp3{sys.version_info.minor}-" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        wheel_names = set(archive.namelist())
    assert {"topicterms/py.typed", "topicterms/_core.pyi"} < wheel_names
    assert all(name.startswith("topicterms") for name in wheel_names)
    license_names = {name.rpartition("/")[2] for name in wheel_names if "/licenses/" in name}
    assert license_names == {"LICENSE", "CRATES.txt", "DATA.txt"}
    with tarfile.open(sdist) as archive:
        sdist_names = {name.partition("/")[2] for name in archive.getnames()}
    assert {"LICENSE", "tests/data/inaugural_stm.rds", "benches/run.py"} < sdist_names
    assert not any(name.endswith((".so", ".pyc")) for name in sdist_names)


@pytest.mark.xdist_group("oldest")
def test_a_git_install_on_the_oldest_python_with_the_lowest_versions(tmp_path):
    """This is the only run of the tests that need gensim, so none may be skipped."""
    project = PROJECT["project"]
    declared = sum(project["optional-dependencies"].values(), project["dependencies"])
    lowest = [requirement.partition(",")[0].replace(">=", "==") for requirement in declared]
    lowest += ["pandas<3"]  # Its string columns differ from those of pandas 3.
    groups = [f"--group={ROOT / 'pyproject.toml'}:{name}" for name in ("test", "libraries")]
    scripts = install_packages(
        tmp_path,
        f"git+{ROOT.as_uri()}",
        *lowest,
        *groups,
        python=OLDEST_PYTHON,
        MATURIN_PEP517_ARGS="--profile=dev",
    )
    install_packages(tmp_path, "--no-deps", "bertopic", python=OLDEST_PYTHON)
    assert_labels_the_example(scripts)
    pytest_command = (scripts / "python", "-m", "pytest", "-q", "-p", "no:cacheprovider")
    assert "skipped" not in run_command(*pytest_command, *OLDEST_VERSION_TESTS, cwd=ROOT)
