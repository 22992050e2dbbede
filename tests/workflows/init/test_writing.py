import tomllib

from hypothesis import given
from hypothesis import strategies as st

from placeweave.workflows.init.writing import key, section


@given(name=st.text(), text=st.text())
def test_any_header_reads_back_as_the_same_text(name, text):
    settings = {"file": text, "replace": [{"values": {name: text}}] * 9, "columns": {name: text}}
    written = section(
        f"sources.{key(name)}", settings, comments={"file": text}, remarks=[text], unused=[text]
    )
    assert tomllib.loads(written) == {"sources": {name: settings}}
    assert tomllib.loads(section("a", settings, obstacle=text + ".")) == {}
