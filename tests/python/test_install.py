"""A git URL and a wheel. `make test-python` installs the package under the other tests from an sdist."""

import os
import shutil
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]


def make_repository(folder):
    subprocess.check_call([sys.executable, "-m", "build", "--sdist", "--outdir", folder, ROOT])
    with tarfile.open(next(folder.glob("*.tar.gz"))) as sdist:
        sdist.extractall(folder, filter="data")
    (source,) = folder.glob("wavec-*[0-9]")
    for step in (["init"], ["add", "."], ["commit", "-m", "Import"]):
        subprocess.check_call(["git", "-c", "user.name=test", "-c", "user.email=test@localhost", *step], cwd=source)
    return source


def test_git_url_to_wheel_to_fresh_environment(tmp_path):
    """One build also stands for clang, and for a machine without jansson's headers."""
    settings = ["cmake.build-type=Debug", "cmake.define.WAVEC_WERROR=ON"]
    if shutil.which("apt-get"):
        settings += [
            f"cmake.define.CMAKE_FIND_ROOT_PATH={tmp_path}",
            "cmake.define.CMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY",
        ]
    url = f"git+{make_repository(tmp_path / 'repository').as_uri()}"
    subprocess.check_call(
        [sys.executable, "-m", "pip", "wheel", url, *(f"--config-settings={setting}" for setting in settings)],
        env=os.environ | {"CC": shutil.which("clang-22") or "cc"},
    )
    venv.create("fresh")
    python, wavec, simulator = (f"fresh/bin/{name}" for name in ("python", "wavec", "wavec-sim"))
    subprocess.check_call([sys.executable, "-m", "pip", "--python", python, "install", *tmp_path.glob("wavec-*.whl")])

    source = ROOT / "examples/mandelbrot.ll"
    subprocess.check_call([wavec, "-mcpu=gfx1100", source, "-o", "code.hsaco"])
    subprocess.check_call([simulator, "code.hsaco", source.with_suffix(".json"), "--out", "."])
    assert "@" * 60 in Path("arg0.bin").read_text()
    program = "import sys, wavec; sys.stdout.buffer.write(wavec.compile(sys.stdin.read(), mcpu='gfx1100').code)"
    assert (
        subprocess.check_output([python, "-c", program], input=source.read_bytes()) == Path("code.hsaco").read_bytes()
    )
    assert list(tmp_path.glob("fresh/lib/*/site-packages/wavec/py.typed"))
