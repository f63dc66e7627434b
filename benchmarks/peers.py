"""Other products, each installed on first use in an environment of its own."""

import os
import subprocess
import venv
from pathlib import Path

FOLDER = Path(__file__).parents[1] / ".peers"
REQUIREMENTS = {
    "label-studio": ["label-studio==1.23.*", "gunicorn"],
    "libraries": ["baal==2.1.*", "scikit-activeml==1.0.*", "rio-cogeo", "timm", "safetensors"],
}


def programs_of(peer: str) -> Path:
    """The `bin` folder of its environment."""
    home, wanted = FOLDER / peer, REQUIREMENTS[peer]
    stamp = home / "installed"
    if not stamp.exists() or stamp.read_text().split() != wanted:
        print(f"Installing {' '.join(wanted)} into {home}.", flush=True)
        venv.create(home, with_pip=True)
        subprocess.run([home / "bin/pip", "install", "-qq", *wanted], check=True)
        stamp.write_text("\n".join(wanted))
    return home / "bin"


def run_program(name: str, *arguments: object) -> None:
    """One of `peer_programs/`, among the peers' libraries. It may import `learning/`."""
    here = Path(__file__).parent
    command = [
        programs_of("libraries") / "python",
        here / "peer_programs" / f"{name}.py",
        *map(str, arguments),
    ]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": str(here.parent / "worker")})
