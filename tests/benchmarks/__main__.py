"""Time the product beside its peers and its last release, and print Markdown tables.

Each module in this package is an area, with a function `run(settings)`.
"""

import os
import pkgutil
import sys
from argparse import ArgumentParser
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.harness import LAST_RELEASE, Settings, extract_release


def find_areas():
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    return [module.name for module in modules if not module.ispkg and module.name != "__main__"]


def create_parser():
    parser = ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", choices=find_areas(), help="the default is all")
    parser.add_argument("--seed", type=int, default=1, help="the seed of the inputs")
    parser.add_argument("-k", default="", metavar="REGEX", help="select cases by name and size")
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, not elapsed time")
    parser.add_argument(
        "--peers",
        type=Path,
        default=Path(sys.prefix),
        metavar="VENV",
        help="the virtual environment that has the dependency group `peers`",
    )
    parser.add_argument(
        "--release",
        nargs="?",
        const=LAST_RELEASE,
        metavar="COMMIT",
        help=f"also time this commit; the default is {LAST_RELEASE}",
    )
    return parser


def main():
    options = create_parser().parse_args()
    peer_python = options.peers.absolute() / "bin" / "python"
    with TemporaryDirectory() as directory, chdir(directory):
        os.environ["XDG_STATE_HOME"] = directory
        release = options.release and extract_release(options.release, Path(directory, "release"))
        settings = Settings(options.seed, options.k, options.cpu, peer_python, release)
        for area in options.areas or find_areas():
            import_module(f"tests.benchmarks.{area}").run(settings)


if __name__ == "__main__":
    main()
