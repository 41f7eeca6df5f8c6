"""The version and the license notices agree with their sources."""

import re
import subprocess

import topicterms
from helpers import ROOT

NOTICES = (ROOT / "licenses" / "CRATES.txt").read_text("utf-8")


def test_the_version_is_the_newest_in_the_changelog():
    versions = re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    assert versions[0] == topicterms.__version__


def test_every_linked_crate_has_a_notice():
    command = ["cargo", "tree", "--locked", "--package=topicterms-bindings", "--prefix=none"]
    tree = subprocess.check_output([*command, "--edges=normal,no-proc-macro"], cwd=ROOT, text=True)
    crates = set(re.findall(r"^(?!topicterms)(\S+) v(\S+)", tree, re.MULTILINE))
    assert "frostem" in dict(crates)
    assert crates <= set(re.findall(r"^  (\S+) (\d\S*)$", NOTICES, re.MULTILINE))


def test_notices_name_their_copyright_holders():
    assert "Dr Martin Porter" in NOTICES
    assert "Unicode, Inc." in NOTICES
    assert "<copyright holders>" not in NOTICES
