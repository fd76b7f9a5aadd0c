import pytest

from rubricate.core.errors import UserError
from rubricate.core.files import decode, lines_in, open_file, text_chunks
from rubricate.formats.suite.read import read_suite

TEXT = "café\n雨 🌧\n"
NOT_TEXT = [b"caf\xe9", b"\xff\xfea"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_every_way_of_saving_gives_the_same_text(tmp_path, mark, encoding, newline):
    path = tmp_path / "file"
    path.write_bytes((mark + TEXT.replace("\n", newline)).encode(encoding))
    assert decode(path.read_bytes(), "file") == TEXT
    with open_file(path) as file:
        assert list(lines_in(text_chunks(file, "file"))) == TEXT.splitlines(keepends=True)


@pytest.mark.parametrize("data", NOT_TEXT)
def test_other_bytes_are_refused_by_name(data):
    with pytest.raises(UserError, match=r"^notes.txt: is not UTF-8"):
        decode(data, "notes.txt")


def test_a_fault_late_in_a_stream_is_refused_too(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"fine\n" * 10_000 + b"\xe9\n")
    with open_file(path) as file, pytest.raises(UserError, match="is not UTF-8"):
        list(lines_in(text_chunks(file, "file")))


@pytest.mark.parametrize("name", ["missing", "."])
def test_what_cannot_be_opened_is_refused(tmp_path, name):
    with pytest.raises(UserError, match="cannot be read"):
        open_file(tmp_path / name)


@pytest.mark.parametrize("data", [b"PK\x03\x04\x00\x00", "tests:\n".encode("utf-32")])
def test_binary_bytes_that_happen_to_decode_are_no_suite(tmp_path, data):
    (path := tmp_path / "file").write_bytes(data)
    with pytest.raises(UserError, match="is not a suite"):
        read_suite(path)
