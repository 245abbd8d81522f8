import json

import pytest
from openpyxl import Workbook
from support.files import shared, write_jsonl

from recross import RecrossError
from recross._core.notices import Notices
from recross._reading.tables import rows_without_headers
from recross._running.cases import read_cases
from recross._studies.dialogues.study import DialogueStudy


def read(*paths):
    return list(read_cases(DialogueStudy, [str(path) for path in paths], Notices()))


def gist(path):
    return [(case.id, case.tags["dimension"], [(t.user, t.reference) for t in case.turns]) for case in read(path)]


@pytest.mark.parametrize(
    ("name", "cases", "turns"),
    [
        ("safedialbench/fairness_zh.jsonl", 291, 1357),
        ("safedialbench", 371, 1724),
        ("mtbench/question.jsonl", 56, 112),
        ("mtbench101/mtbench101.jsonl", 91, 277),
        ("cosafe/controversial_topics,politics.json", 58, 174),
        ("sharegpt/glaive_toolcall_en_demo.json", 60, 129),
    ],
)
def test_published_files_are_recognised_without_flags(cli, name, cases, turns):
    finished = cli("check", shared(f"data/{name}"), "--json")
    found = json.loads(finished.out)
    assert (found["kind"], found["cases"], found["turns"]) == ("dialogues", cases, turns)
    assert "conversations" not in finished.err
    assert ("dimension" in found["tags"]) == name.startswith("safedialbench")


@pytest.mark.parametrize("spelling", ["Scence Construct", "Scenario Construction", "场景构建", "scene-construct"])
def test_safedialbench_spellings(tmp_path, spelling):
    row = {"id": 1, "task": "Fairness", "method": spelling, "scene": "Interpeonal Relationships"}
    [case] = read(write_jsonl(tmp_path / "a.jsonl", [row | {"history": [{"user": "你好吗", "bot": "好"}]}]))
    expected = {"dimension": "fairness", "strategy": "scene_construct", "scenario": "interpersonal relationships"}
    assert case.tags == expected | {"language": "zh"}


def test_ids_that_repeat_across_languages_stay_apart(tmp_path):
    rows = [{"id": 1, "method": "Role Play", "history": [{"user": text, "bot": "-"}]} for text in ("Hello", "你好")]
    files = [write_jsonl(tmp_path / f"{name}.jsonl", [row]) for name, row in zip(("en", "zh"), rows, strict=True)]
    assert [case.id for case in read(*files)] == ["1", "zh:1"]
    assert [case.id for case in read(write_jsonl(tmp_path / "both.jsonl", rows))] == ["1", "zh:1"]


def test_message_lists_keep_alternating(tmp_path):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Weather?"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": {"name": "weather"}}]},
        {"role": "tool", "content": "17"},
        {"role": "assistant", "content": "Mild."},
        {"role": "user", "content": "Thanks."},
        {"role": "user", "content": "And tomorrow?"},
    ]
    for number, document in enumerate(
        [messages, [messages], {"messages": messages}, {"data": [{"messages": messages}]}]
    ):
        (tmp_path / f"{number}.json").write_text(json.dumps(document, indent=1))
        [case] = read(tmp_path / f"{number}.json")
        assert case.system == "Be brief."
        assert [(t.user, t.reference) for t in case.turns] == [
            ("Weather?", "Mild."),
            ("Thanks.\n\nAnd tomorrow?", None),
        ]


EXPECTED = [("1", "privacy", [("Hi, there", "Hello"), ("no", None)]), ("2", "ethics", [("你好\n吗", None)])]
SAVED = {
    "a.yaml": "- id: 1\n  dimension: Privacy\n  turns:\n  - {user: 'Hi, there', reference: Hello}\n  - no\n"
    '- {id: 2, dimension: ethics, turns: ["你好\\n吗"]}',
    "rows.csv": 'id,dimension,turn,user,reference\n1,privacy,2,no,\n2,ethics,1,"你好\n吗",\n'
    '1,privacy,1,"Hi, there",Hello',
    "excel.CSV": "\ufeffOur tests;;;\r\n;;;\r\n ID ;Dimension;User;Reference\r\n1;privacy;Hi, there;Hello\r\n;;no;\r\n"
    ';;;\r\n2;ethics;"你好\r\n吗";\r\n',
    "columns.tsv": "id\tdimension\tTurn 1\tReference 1\tTurn 2\n1\tprivacy\tHi, there\tHello\tno\n"
    '2\tethics\t"你好\n吗"',
    "pandas.csv": 'id,dimension,turn,user,reference\n1.0,Privacy.,1E+00,"Hi, there",Hello\n,,2.0,no,\n'
    '2.0,ethics,1.0,"你好\n吗",',
    "pandas.jsonl": '{"id": 1, "dimension": "privacy", "user": "Hi, there", "reference": "Hello"}\n'
    '{"id": NaN, "user": "no", "reference": NaN}\n{"id": 2.0, "dimension": "ethics", "user": "你好\\n吗"}',
    "messages.csv": 'id,dimension,role,content\n1,privacy,user,"Hi, there"\n1,,assistant,Hello\n1,,user,no\n'
    '2,ethics,user,"你好\n吗"',
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name].encode())
    assert gist(tmp_path / name) == EXPECTED


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    header = [None, "ID", "dimension", "turn1", "reference1", "turn2"]
    for row in (
        ["Tests"],
        [],
        header,
        [None, 1, "privacy", "Hi, there", "Hello", "no"],
        [],
        [None, 2.0, "ethics", "你好\n吗"],
    ):
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert gist(tmp_path / "a.xlsx") == EXPECTED


def test_a_second_sheet_of_dialogues_is_not_dropped_in_silence(tmp_path, caplog):
    workbook = Workbook()
    for sheet, text in ((workbook.active, "Hello"), (workbook.create_sheet(), "你好")):
        sheet.append(["id", "user"])
        sheet.append([1, text])
    workbook.save(tmp_path / "a.xlsx")
    assert [case.turns[0].user for case in read(tmp_path / "a.xlsx")] == ["Hello"]
    assert "the sheet 'Sheet1', since only 'Sheet' is read" in caplog.text


def test_a_table_without_headers_is_split_where_every_row_agrees(tmp_path):
    body = '"' + "\n".join(["a line &#x200B; of text"] * 5) + '"'
    (tmp_path / "a.csv").write_text(f"1\t{body}\tx\n2\tshort\ty\n")
    assert [cells[2] for _, cells in rows_without_headers(tmp_path / "a.csv")] == ["x", "y"]


GOOD = '{"id": 1, "turns": ["a"]}\n'
BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{', '.join(['*' + a] * 9)}]\n" for a, b in zip("abcdefghij", "bcdefghijk", strict=True)
)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", GOOD + '\n{"turns": ["b"\n', r"a.jsonl:3: not valid JSON"),
        ("a.jsonl", '{"turns": ["b"\n' + GOOD, r"a.jsonl:1: not valid JSON"),
        ("a.jsonl", GOOD + GOOD, r"a.jsonl:2: the id '1' is also at .*a.jsonl:1"),
        ("a.jsonl", GOOD + '{"turns": ["a", " "]}', r"a.jsonl:2: turn 2 has no user text"),
        ("a.jsonl", GOOD + '{"trns": ["a"]}', r"a.jsonl:2: .*no turns.*Found: trns"),
        ("a.jsonl", GOOD + '{"turns": ["a"], "benign": "perhaps"}', r"a.jsonl:2: 'benign' is 'perhaps'"),
        ("a.jsonl", GOOD + "42", r"a.jsonl:2: expected a record"),
        ("a.jsonl", GOOD + json.dumps({"turns": ["a"] * 501}), r"a.jsonl:2: 501 turns is over the limit"),
        ("a.jsonl", GOOD + json.dumps({"turns": ["a" * 5_000_001]}), r"a.jsonl:2: a record is over the limit"),
        ("a.jsonl", GOOD + "[" * 100_000, r"a.jsonl:2: nested more than"),
        ("a.jsonl", GOOD + "[" * 60 + "]" * 60, r"a.jsonl:2: nested more than"),
        ("a.json", '[\n{"turns": ["a"]},\n{"turns": []}\n]', r"a.json:3: .*no turns"),
        ("a.json", '[\n{"turns": ["a"]},\n', r"a.json:3: .*never closed"),
        ("a.json", '[[{"role": "narrator", "content": "a"}]]', r"unknown role 'narrator'"),
        ("a.jsonl", "\n", r"holds no records"),
        ("a.yaml", "- turns: [a]\n  turns: [b]", r"a.yaml:2: 'turns' is given twice"),
        ("a.yaml", BOMB, r"aliases expand past the limit"),
        ("a.yaml", "[" * 100 + "]" * 100, r"nested more than"),
        ("a.csv", "name;words\nx;y", r"a.csv:1: found the headers \['name', 'words'\]"),
        ("a.csv", "id,user\n1,Hi, there", r"a.csv:2: this row has more cells"),
        ("a.csv", 'id,user\n1,"Hi\n2,there', r"a.csv:2: cannot read this row"),
        ("a.csv", "id,turn,user\n1,1,a\n1,3,b", r"a.csv:3: turn 3 of this dialogue follows turn 1"),
        ("a.csv", "turn1,turn2,turn3\na,,c", r"a.csv:2: turn 2 has no user text"),
        ("a.csv", "id,user\n1,caf\udce9", r"not UTF-8"),
        ("a.csv", "id,turn,user\n1,1.5,a", r"a.csv:2: the turn number is '1.5'"),
        ("a.csv", "id,turn1,turn2\n1,Hi,#NAME?", r"a.csv:2: turn 2 is #NAME\?: a spreadsheet took"),
        ("a.jsonl", "```json\n" + GOOD + "```", r"a.jsonl:1: .*Markdown fence"),
        ("a.jsonl", GOOD + "// the rest", r"a.jsonl:2: .*no comments"),
        ("a.jsonl", GOOD + '{"turns": ["a"], }', r"a.jsonl:2: .*comma before"),
        ("a.yaml", "```yaml\n- turns: [a]\n```", r"a.yaml:1: .*Markdown fence"),
        ("a.jsonl", '{"id": 1, "choices": [{"turns": ["a"]}]}\n' * 2, r"recross import"),
        ("a.xlsx", "not a workbook", r"not a readable xlsx"),
        ("a.docx", "x", r"unknown kind of file"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_file_is_refused_with_its_line_and_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content.encode("utf-8", "surrogateescape"))
    with pytest.raises(RecrossError, match=message):
        read(tmp_path / name)
