"""Compiles LaTeX, and reads back what a PDF prints through Poppler's pdftotext."""

import re
import shutil
import subprocess

import pytest

requires_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
requires_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX Live")
# A4 is 595 points wide, and the right margin is 62.
RIGHT_TEXT_EDGE = 535


def extract_text(pdf, option="-layout"):
    return subprocess.check_output(["pdftotext", option, "-", "-"], input=pdf).decode()


def find_right_edge(pdf):
    return max(map(float, re.findall(r'xMax="([\d.]+)"', extract_text(pdf, "-bbox"))))


def compile_latex(source, directory):
    (directory / "report.tex").write_text(source)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    result = subprocess.run(command, cwd=directory, capture_output=True, timeout=120)
    assert result.returncode == 0, result.stdout.decode(errors="replace")[-2000:]
    return (directory / "report.pdf").read_bytes()
