import json

import pytest

from rubricate.core.errors import UserError
from rubricate.core.messages import Message
from rubricate.formats.suite.read import read_suite


def prompts(suite, rival=None):
    return [test.asked_with(rival).turns[0].prompt for test in suite.tests]


def wordings(suite):
    return [[criterion.text for criterion in test.turns[0].criteria] for test in suite.tests]


@pytest.fixture
def asserting(write):
    return lambda assertion: read_suite(write(f"prompts: [Hi]\ntests:\n- assert: [{assertion}]"))


def test_each_choice_of_variables_is_a_test_and_prompts_are_rivals(write):
    suite = read_suite(
        write("""
            description: Drinks
            prompts: ['{{ verb }} {{drink}}', {label: loud, raw: '{{drink}}{{cup.mark}}'}]
            defaultTest:
              vars: {verb: Pour, drink: water, cup: {mark: '!'}}
              assert: [{type: llm-rubric, value: 'Mentions {{drink}}', weight: 2}]
            tests:
              - vars: {drink: [tea, 1.10]}
                description: Hot
              - options: {suffix: ' Now.', disableDefaultAsserts: true}
        """)
    )
    assert prompts(suite) == ["Pour tea", "Pour 1.10", "Pour water Now."]
    assert prompts(suite, "loud") == ["tea!", "1.10!", "water! Now."]
    assert wordings(suite) == [["Mentions tea"], ["Mentions 1.10"], []]
    assert (suite.tests[0].name, list(suite.tests[0].rivals)) == ("Hot", ["prompt 1", "loud"])
    assert suite.tests[0].turns[0].criteria[0].weight == 2
    assert (suite.name, suite.left_out) == ("Drinks", ())


@pytest.mark.parametrize(
    ("assertion", "check"),
    [
        ("{type: contains, value: 'a, b'}", {"contains": "a, b"}),
        ("{type: icontains, value: No}", {"contains": "No", "ignore_case": True}),
        ("{type: contains-all, value: [a, b]}", {"contains": ["a", "b"]}),
        ("{type: icontains-any, value: 'a, b'}", {"contains_any": ["a", "b"], "ignore_case": True}),
        ("{type: equals, value: 4}", {"equals": "4"}),
        ("{type: regex, value: '^a{2}'}", {"regex": "^a{2}"}),
        ("{type: starts-with, value: Dear}", {"prefix": "Dear"}),
        ("{type: is-json}", {"valid": "json", "fenced": False}),
        ("{type: contains-json}", {"contains_json": True}),
        ("{type: not-contains, value: a}", {"not": {"contains": "a"}}),
        ("{type: assert-set, assert: [{type: equals, value: a}]}", {"equals": "a"}),
    ],
)
def test_a_mechanical_assertion_becomes_a_check(asserting, assertion, check):
    suite = asserting(assertion)
    assert [criterion.check for criterion in suite.tests[0].turns[0].criteria] == [check]
    assert suite.left_out == ()


@pytest.mark.parametrize(
    ("assertion", "cause"),
    [
        ("{type: python, value: 'file://grade.py'}", "code is never run"),
        ("{type: equals, value: a, transform: output.trim()}", "code is never run"),
        ("{type: latency, threshold: 10}", "no check means the same"),
        ("{type: regex, value: '('}", "bad regex"),
        ("{type: equals, value: {a: 1}}", "not text"),
        ("{type: llm-rubric}", "no value"),
        ("{type: assert-set, threshold: 0.5, assert: [{type: is-json}]}", "only a plain set"),
    ],
)
def test_any_other_assertion_is_listed(asserting, assertion, cause):
    suite = asserting(assertion)
    [entry] = suite.left_out
    assert cause in entry
    assert wordings(suite) == [[]]


def test_a_schema_is_listed_and_the_syntax_still_checked(asserting):
    suite = asserting("{type: is-json, value: {type: object}}")
    assert wordings(suite) == [["Is valid JSON"]]
    assert suite.left_out == ("the schema of 'is-json': only the syntax is checked.",)


def test_providers_are_listed_and_their_keys_kept_nowhere(write):
    suite = read_suite(
        write("""
            prompts: [Hi]
            providers: [echo, {id: 'local:m', config: {apiKey: hush}}]
            env: {API_KEY: hush}
        """)
    )
    assert suite.left_out == (
        "the providers echo, local:m: only the models that you name are called.",
        "the setting 'env'.",
    )
    assert "hush" not in repr(suite)


@pytest.mark.parametrize("template", ["{{ a | upper }}", "{% if a %}b{% endif %}", "{{env.HOME}}"])
def test_a_template_is_never_run(write, template):
    suite = read_suite(write(f"prompts: ['{template}', '{{{{a}}}}']\ntests: [vars: {{a: '{{%'}}]"))
    assert prompts(suite) == ["{%"]
    assert suite.left_out[0].startswith("a test of prompt 1: ")


def test_files_beside_the_config(write, tmp_path):
    chat = [{"role": "system", "content": "Be {{tone}}."}, {"role": "user", "content": "{{q}}"}]
    files = {
        "prompts.txt": "A {{q}}\n---\nB {{q}}\n",
        "chat.json": json.dumps(chat),
        "q.txt": 'Say "hi"\n',
        "cases.yaml": "- vars: {q: file://q.txt}\n  assert: [$ref: '#/assertionTemplates/j']",
        "cases.csv": "q,__expected1,__expected2\nSum?,4,grade: Is brief\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    suite = read_suite(
        write("""
            prompts: [file://prompts.txt, file://chat.json]
            assertionTemplates: {j: {type: is-json}}
            defaultTest: {vars: {tone: kind}}
            tests: file://cases.*
        """)
    )
    assert [prompts(suite, f"prompt {number}") for number in (1, 2, 3)] == [
        ["A Sum?", 'A Say "hi"'],
        ["B Sum?", 'B Say "hi"'],
        ["Sum?", 'Say "hi"'],
    ]
    assert wordings(suite) == [['Is exactly "4"', "Is brief"], ["Is valid JSON"]]
    assert (suite.tests[0].asked_with("prompt 3").system, suite.left_out) == ("Be kind.", ())


def test_a_chat_prompt_in_yaml(write, tmp_path):
    (tmp_path / "chat.yaml").write_text(
        "- {role: user, content: Hi}\n- {role: assistant, content: Ho}\n- {role: user, content: So}"
    )
    [test] = read_suite(write("prompts: file://chat.yaml")).tests
    assert test.history == (Message.of("user", "Hi"), Message.of("assistant", "Ho"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../private.txt", "outside the config's folder"),
        ("../*.txt", "outside the config's folder"),
        ("link.txt", "outside the config's folder"),
        (".env", "hidden files"),
        ("make.py:prompt", "code is never run"),
        ("gone.txt", "there is no file 'gone.txt'"),
    ],
)
def test_other_files_are_not_read(tmp_path, name, cause):
    folder = tmp_path / "config"
    folder.mkdir()
    for path in (tmp_path / "private.txt", folder / ".env", folder / "make.py"):
        path.write_text("private")
    (folder / "link.txt").symlink_to(tmp_path / "private.txt")
    (folder / "c.yaml").write_text(f"prompts: [Hi, 'file://{name}']")
    suite = read_suite(folder / "c.yaml")
    assert prompts(suite) == ["Hi"]
    assert cause in suite.left_out[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prompts: [Hi]\ntests:\n- assert: no", ":3: assert: should be a list"),
        ("prompts: [Hi]\ntests: file://make.js", "there are none.*make.js': code is never run"),
        (
            json.dumps(
                {"prompts": "Hi", "tests": [{"vars": {name: [*"01234567"] for name in "abcdef"}}]}
            ),
            "makes over 200,000 tests",
        ),
    ],
)
def test_a_fault_is_named(write, text, message):
    with pytest.raises(UserError, match=message):
        read_suite(write(text))


@pytest.mark.parametrize(
    ("name", "counts"), [("getting_started", (2, 2, 2, 1)), ("named_metrics", (5, 6, 1, 5))]
)
def test_real_configs(shared, name, counts):
    suite = read_suite(shared / "data" / "formats" / f"promptfoo_config_{name}.yaml")
    criteria = [criterion for test in suite.tests for criterion in test.turns[0].criteria]
    checks = sum(criterion.check is not None for criterion in criteria)
    assert (len(suite.tests), len(criteria), checks, len(suite.left_out)) == counts


def test_a_list_in_a_variable_is_a_term_for_each_item(write):
    suite = read_suite(
        write("""
            prompts: [Hi]
            tests:
              - vars: {drinks: ['tea, hot', chai]}
                options: {disableVarExpansion: true}
                assert: [{type: contains-any, value: '{{ drinks }}'}]
        """)
    )
    assert suite.tests[0].turns[0].criteria[0].check == {"contains_any": ["tea, hot", "chai"]}


def test_assertions_are_left_out_with_the_transform_that_they_follow(write):
    suite = read_suite(
        write("""
            prompts: [Hi]
            tests: [{options: {transform: output.trim()}, assert: [{type: equals, value: Ho}]}]
        """)
    )
    assert wordings(suite) == [[]]
    assert "a test's assertions: they are on a transform's output." in suite.left_out


def test_each_rival_prompt_is_a_candidate_also_for_a_model_added_later(
    write, run_suite, cli, server, exported
):
    path = write(
        "prompts: [{label: soft, raw: 'Please, {{d}}'}, '{{d}}!']\ntests: [vars: {d: tea}]"
    )
    server.respond = lambda body: f"You said: {body['messages'][-1]['content']}"
    assert run_suite(path=path, judges=()).code == 0
    assert cli("resume", "-m", server.name("n")).code == 0
    assert [(r["test"], r["model"], r["turns"][0]["response"]) for r in exported()] == [
        ("test-1", f"{rival} on {server.name(model)}", f"You said: {prompt}")
        for model in "mn"
        for rival, prompt in (("soft", "Please, tea"), ("prompt 2", "tea!"))
    ]


def test_no_prompt_is_lost_to_a_label_that_is_anothers_name(write):
    suite = read_suite(write("prompts: [{label: prompt 2, raw: Hi}, Ho]"))
    rivals = suite.tests[0].rivals
    assert {name: rivals[name].prompt for name in rivals} == {"prompt 1": "Hi", "prompt 2": "Ho"}
