"""Python source from templates."""

import ast

from hypothesis import given, settings
from hypothesis import strategies as st

from engine.document.blocks import Code
from engine.document.code import format_code


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("a'\"\\\n\r\x00λ{"))
def test_interpolated_text_reads_back_as_a_literal(text):
    assert ast.literal_eval(format_code(Code(t"{text}"))) == text


def test_nested_template_is_source():
    assert format_code(Code(t"f(1{t', name={"a"}'})")) == "f(1, name='a')"
