"""The names that `import engine` provides."""

import subprocess
import sys

import engine


def run_python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True)


def test_import_loads_no_library():
    assert run_python("import engine, sys; print('numpy' in sys.modules)") == "False\n"


def test_model_packages_are_attributes():
    code = "import engine; print(engine.ctmc.ContinuousChain.__name__, engine.mdp.MDP.__name__)"
    assert run_python(code) == "ContinuousChain MDP\n"


def test_unknown_attribute_is_missing():
    assert not hasattr(engine, "unknown")


def test_derivation_prints_as_text():
    derivation = engine.explain(engine.load_chain("checkmate"), "N[s0,s1]")
    assert "12/11" in str(derivation).splitlines()[0]


def test_derivation_is_typeset_in_a_notebook():
    derivation = engine.explain(engine.parse_chain("a -> a 1-p\na -> b p"), "time[a]")
    assert r"\frac{1}{p}" in derivation._repr_markdown_()
