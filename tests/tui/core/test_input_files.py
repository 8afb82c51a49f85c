"""The record of files that must not be saved over."""

from tui.core.input_files import InputFiles


def test_a_file_is_still_an_input_after_an_editor_has_replaced_it(tmp_path):
    data, draft = tmp_path / "data.csv", tmp_path / "draft"
    data.write_text("old")
    draft.write_text("new")
    record = InputFiles()
    record.add(str(data))
    assert draft not in record
    draft.replace(data)
    assert data in record
