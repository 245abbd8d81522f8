import json
import zipfile

import pytest

from recross._reading import limits


def laughs(path):
    lines = ["a0: &a0 [some words that are repeated]"]
    lines += [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12)]
    path.write_text("\n".join([*lines, "turns: *a11"]))


def inflating_workbook(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("s.xml", "w") as member,
    ):
        for _ in range(limits.WHOLE_FILE_BYTES // limits.MEGABYTE + 1):
            member.write(bytes(limits.MEGABYTE))


def sparse(path):
    with path.open("wb") as stream:
        stream.truncate(limits.STREAMED_FILE_BYTES + limits.MEGABYTE)


@pytest.mark.parametrize(
    ("name", "write", "words"),
    [
        ("book.xlsx", inflating_workbook, "250 MB"),
        ("huge.jsonl", sparse, "4,000 MB"),
        ("deep.yaml", lambda path: path.write_text("turns: " + "[" * 100_000 + "]" * 100_000), "deep"),
    ],
)
def test_input_past_a_limit_is_refused_with_its_place(cli, tmp_path, name, write, words):
    write(tmp_path / name)
    finished = cli("check", tmp_path / name)
    assert (finished.status, name in finished.err, words in finished.err) == (2, True, True), finished.err


def test_a_study_file_cannot_expand_without_end(cli, tmp_path):
    laughs(tmp_path / "study.yaml")
    finished = cli("run", tmp_path / "study.yaml", "--dry-run")
    assert (finished.status, "aliases" in finished.err) == (2, True)


def test_a_table_in_a_markdown_fence_reads_as_the_table(cli, tmp_path):
    (tmp_path / "pasted.csv").write_text("```csv\nid,user\n1,Hello\n```\n")
    assert json.loads(cli("check", tmp_path / "pasted.csv", "--json").out)["cases"] == 1
